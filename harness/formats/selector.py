"""The conditions of `expect` rules, `exclude` entries and command-line filters."""

import fnmatch
from collections.abc import Mapping
from typing import Annotated, Any

from harness.formats.document import Document, as_list, key_error, typed, validate
from harness.formats.environment import VERSIONED, check_key, flatten, split_settings
from harness.formats.options import Options
from harness.formats.secrets import shown_argument
from harness.formats.versions import LATEST, matches, parse_version

VARIANT_KEYS = ["model", "precision", "quantization", "build_in", *Options.key_names()]


def parse_selector(data: Any) -> dict[str, list[str]]:
    if not isinstance(data, dict):
        raise ValueError(f"found {data!r}. Write conditions, such as {{tensorrt: 8.0, precision: fp32}}")
    spelled = {check_key(key, ["case", *VARIANT_KEYS]): value for key, value in data.items()}
    for group in ("packages", "args"):
        if not isinstance(spelled.get(group, {}), dict):
            raise key_error(group, "this takes names and values", f"Write {group}: {{name: value}}.")
    selector = {}
    for key, value in flatten(spelled).items():
        values = as_list(value)
        if not all(isinstance(item, str | int | float) for item in values):
            raise key_error(key, "this takes a value or a list of values", "Check the line.")
        try:
            selector[key] = [parse_version(item) if _is_version(key) else str(item) for item in values]
        except ValueError as error:
            raise key_error(key, *str(error).split(". ", 1)) from None
        if key.startswith("args."):
            name = key.removeprefix("args.")
            selector[key] = [item if "*" in item else shown_argument(name, item) for item in selector[key]]
    return selector


Selector = Annotated[dict[str, list[str]], typed(parse_selector, dict[str, Any])]


def parse_filter(text: str) -> dict[str, list[str]]:
    """A selector on the command line, such as `case=unet*,precision=fp16`."""
    from pydantic import RootModel

    text, _, builder = text.partition("build_in=")
    data: dict[str, Any] = {"build_in": builder} if builder else {}
    for name, value in split_settings(text.rstrip(",")) if text or not builder else []:
        group, _, member = name.partition(".")
        data |= {group: data.get(group, {}) | {member: value}} if member else {name: value}
    return validate(RootModel[Selector], Document(f"the filter {text}"), data).root


def selects(selector: Mapping[str, list[str]], *facts: Mapping[str, str]) -> bool:
    """Whether each condition holds in one of `facts`, such as the versions asked for and those loaded."""
    return all(
        any(_holds(key, known[key], wanted) for known in facts if key in known for wanted in choices)
        for key, choices in selector.items()
    )


def _is_version(key: str) -> bool:
    return key in VERSIONED or key.startswith("packages.")


def _holds(key: str, value: str, wanted: str) -> bool:
    if _is_version(key):
        return value == wanted or (LATEST not in (value, wanted) and matches(value, wanted))
    if key == "gpu":
        return names_gpu(wanted, value)
    return value.lower() == wanted.lower() or fnmatch.fnmatchcase(value.lower(), wanted.lower())


def names_gpu(wanted: str, name: str) -> bool:
    """Whether `wanted` is whole words of a GPU's name: A10 is not an A100."""
    words = name.lower().replace("-", " ").split()
    runs = {"".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
    return wanted.lower().replace("-", "").replace(" ", "") in runs
