"""YAML files: read with every scalar as typed and the line of each key, and written."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from harness.formats.document import MAX_BYTES, SHAPE_HINT, Document, as_list, fold
from harness.formats.errors import InputError
from harness.formats.text import decode

MAX_DEPTH = 32
MAX_VALUES = 200_000


def read_document(path: Path) -> Document:
    with InputError.on_os_error(path, "Check the path."), path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MiB", "Is this the right file?")
    # Text copied from a web page has these, and YAML takes them for letters.
    text = decode(content, path).replace("\N{NO-BREAK SPACE}", " ")
    try:
        builder = _Builder(path, YAML(typ="safe", pure=True).parse(text))
        return Document(path, builder.document(), builder.lines)
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "Indent with spaces, and quote values that hold ':' or '#' or start with '>' or '*'."
        if "```" in text:
            hint = "Remove the ``` lines, which are Markdown."
        raise InputError(f"{path}:{line}: not valid YAML: {error.problem}", hint) from None
    except (YAMLError, ValueError, AssertionError, OverflowError) as error:
        # ruamel asserts on an unknown %YAML version and overflows on a huge \U escape.
        problem = str(error).partition("\n")[0]
        raise InputError(f"{path}: not YAML text: {problem}", "Save it as UTF-8.") from None


class _Builder:
    """Builds from parser events, because a loaded `10.10` is already `10.1`."""

    def __init__(self, path: Path, stream: Iterator[Any]) -> None:
        self.lines: dict[tuple[str, ...], int] = {}
        self._path = path
        self._stream = stream
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def document(self) -> Any:
        found = None
        for event in self._stream:
            if isinstance(event, events.DocumentStartEvent):
                value = self._value(next(self._stream), ())
                if found is not None and value is not None:
                    raise self._error(event, "a second YAML document starts here", "Remove the '---'.")
                found = found if value is None else value
        return found

    def _value(self, event: Any, key: tuple[str, ...]) -> Any:
        if len(key) > MAX_DEPTH:
            raise self._error(event, f"nested deeper than {MAX_DEPTH} levels", "Flatten the file.")
        self.lines.setdefault(key, event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"*{event.anchor} names no anchor", "Quote it if it is a glob.")
            value, size = self._anchors[event.anchor]
            self._count(event, size)
            return value
        before = self._values
        self._count(event, 1)
        if isinstance(event, events.ScalarEvent):
            is_null = not event.style and event.value in ("", "~", "null", "Null", "NULL")
            value = None if is_null else _text(event)
        elif isinstance(event, events.SequenceStartEvent):
            items = enumerate(self._until(events.SequenceEndEvent))
            value = [self._value(item, (*key, str(index))) for index, item in items]
        else:
            value = self._mapping(key)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - before)
        return value

    def _mapping(self, key: tuple[str, ...]) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._until(events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self._error(event, "a key must be plain text", "Check the brackets on this line.")
            name = _text(event)
            if name in own:
                hint = SHAPE_HINT if name.isdigit() else "Keep one; to try several values, give a list."
                raise self._error(event, f"the key '{name}' is repeated", hint)
            self.lines[(*key, fold(name))] = event.start_mark.line + 1
            own[name] = self._value(next(self._stream), (*key, fold(name)))
            if name == "<<" and not event.style:
                parts = as_list(own.pop(name))
                if not all(isinstance(part, dict) for part in parts):
                    raise self._error(event, "only mappings can be merged with '<<'", "Check the alias.")
                for part in parts:
                    merged = part | merged
        return merged | own

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._stream), end):
            yield event

    def _count(self, event: Any, values: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            raise self._error(event, f"expands to more than {MAX_VALUES:,} values", "Use fewer aliases.")

    def _error(self, event: Any, problem: str, hint: str) -> InputError:
        return InputError(f"{self._path}:{event.start_mark.line + 1}: {problem}", hint)


def _text(scalar: Any) -> str:
    """JSON escapes an emoji as two surrogates, which ruamel leaves apart."""
    return str(scalar.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def yaml_text(data: dict[str, Any]) -> str:
    text = io.StringIO()
    yaml = YAML()
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(data, text)
    return text.getvalue()
