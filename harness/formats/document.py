"""What a user wrote, in a file or on the command line, checked with errors that give line and key."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from harness.formats.errors import InputError, suggest

MAX_BYTES = 1 << 20
SHAPE_HINT = "Inside { }, write a shape as 1x3x224x224 or [1, 3, 224, 224]."

Key = Sequence[str | int]
S = TypeVar("S", bound=BaseModel)


def fold(key: object) -> str:
    """The form in which two spellings of a key or a choice are the same."""
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


@dataclass(frozen=True)
class Document:
    """A parsed file, or command-line text when `path` is no file and `lines` is empty."""

    path: Path | str
    data: Any = None
    lines: dict[tuple[str, ...], int] = field(default_factory=dict)

    def error(self, key: Key, problem: str, hint: str = "") -> InputError:
        folded = tuple(fold(part) for part in key)
        prefixes = (folded[:length] for length in range(len(folded), -1, -1))
        known = next((prefix for prefix in prefixes if prefix in self.lines), None)
        place = str(self.path) if known is None else f"{self.path}:{self.lines[known]}"
        name = ".".join(part for part in key if isinstance(part, str))
        return InputError(": ".join(filter(None, (place, name, problem))), hint)


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def typed(parse: Callable[[Any], Any], json_type: Any = str | float) -> BeforeValidator:
    """Marks a field that is read by `parse`; `json_type` is what an editor should accept."""
    return BeforeValidator(parse, json_schema_input_type=json_type)


def _check_format(value: object) -> int:
    if str(value) != "1":
        raise ValueError(f"this release reads format 1, not {value}. Upgrade trt-harness")
    return 1


def _not_empty(value: Any) -> list[Any]:
    if not (items := as_list(value)):
        raise ValueError("the list is empty. Give at least one value, or remove the key")
    return items


def one_or_more(json_type: Any) -> BeforeValidator:
    return typed(_not_empty, json_type | list[json_type])


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Format = Annotated[Literal[1], typed(_check_format, Literal[1])]


class Section(BaseModel):
    """A YAML mapping with fixed keys, in any letter case. A blank value is an absent one."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def key_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        spelling = {fold(key): key for key in cls.key_names()}
        spelled: dict[str, Any] = {}
        for key, value in data.items():
            if (name := spelling.get(fold(key))) is None:
                hint = SHAPE_HINT if key.isdigit() else suggest(key, cls.key_names())
                raise key_error(key, "unknown key", hint)
            if name in spelled:
                raise key_error(key, "the key is repeated", "Keep one.")
            spelled[name] = value
        return {name: value for name, value in spelled.items() if value is not None}


def key_error(key: str, problem: str, hint: str) -> PydanticCustomError:
    """An error that a section's validator pins to one of its keys."""
    return PydanticCustomError("key", "{problem}", {"key": key, "problem": problem, "hint": hint})


def validate(model: type[S], document: Document, data: Any, at: Key = ()) -> S:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise _explain(error, document, at) from None


def _explain(error: ValidationError, document: Document, at: Key) -> InputError:
    first = error.errors()[0]
    key, context, given = [*at, *first["loc"]], first.get("ctx", {}), first["input"]
    match first["type"]:
        case "key":
            return document.error([*key, context["key"]], context["problem"], context["hint"])
        case "value_error":
            problem, _, hint = str(context["error"]).partition(". ")
            return document.error(key, problem, hint if hint.endswith(("?", ".")) else f"{hint}.")
        case "literal_error" | "enum":
            choices = re.findall(r"'([^']*)'", context["expected"])
            return document.error(key, f"'{given}' is not a valid choice", suggest(str(given), choices))
        case "missing":
            return document.error(key, "this key is missing", "Add it.")
        case "model_type" | "dict_type":
            found = "nothing" if given is None else repr(given)[:60]
            return document.error(key, f"found {found}", "Write `key: value` pairs, with a space after ':'.")
        case _:
            return document.error(key, f"found {repr(given)[:60]}", f"{first['msg']}.")
