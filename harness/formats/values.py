"""Shapes, sizes, durations and other values, in the ways that people type them."""

import contextlib
import fnmatch
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence

from harness.formats.errors import suggest
from harness.worker.tensorrt_tactics import read_tactic

Dims = tuple[int, ...]

TACTIC_SOURCES = ("CUBLAS", "CUBLAS_LT", "CUDNN", "EDGE_MASK_CONVOLUTIONS", "JIT_CONVOLUTIONS")
LAYER_PRECISIONS = ("fp32", "fp16", "bf16", "int8")
_TENSOR_TYPES = (*LAYER_PRECISIONS, "fp8", "int4", "uint8", "int32", "int64", "bool")
_LAYOUTS = (
    *("chw", "chw2", "chw4", "chw16", "chw32", "cdhw32"),
    *("hwc", "hwc8", "hwc16", "dhwc", "dhwc8", "dla_linear", "dla_hwc4"),
)
_TYPE_NAMES = {"float": "fp32", "float32": "fp32", "half": "fp16", "float16": "fp16", "bfloat16": "bf16"}
_QUANTITY = re.compile(r"(\d{1,18}(?:\.\d+)?)\s*([a-z]*)", re.ASCII)
_BYTES = {"": 1 << 20, "b": 1} | {
    prefix + suffix: 1 << (10 * power)
    for power, prefix in enumerate("kmgt", start=1)
    for suffix in ("", "b", "i", "ib")
}
_SECONDS = (
    {"ms": 0.001}
    | dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1)
    | dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60)
    | dict.fromkeys(("h", "hr", "hour", "hours"), 3600)
)


def parse_dims(value: object) -> Dims:
    """`1x3x8`, `1,3,8`, `(1, 3, 8)`, a list or `scalar`."""
    if isinstance(value, list | tuple):
        parts = [str(part).strip() for part in value]
    else:
        text = str(value).strip().lower().strip("[]()").rstrip(",")
        parts = [] if text in ("scalar", "") else re.split(r"\s*[x,*\u00d7]\s*|\s+", text)
    if not all(re.fullmatch(r"[0-9]{1,12}", part) for part in parts):
        raise ValueError(f"'{value}' is not a shape. Write whole numbers, such as 1x3x224x224")
    return tuple(map(int, parts))


def format_dims(dims: Sequence[object]) -> str:
    return "x".join(map(str, dims)) or "scalar"


def spell_shapes(shapes: Mapping[str, Sequence[int]]) -> dict[str, str]:
    """As case.yaml has them."""
    return {name: format_dims(dims) for name, dims in shapes.items()}


def format_shapes(shapes: Mapping[str, Sequence[int]]) -> str:
    return ", ".join(f"{name}:{format_dims(dims)}" for name, dims in shapes.items())


def parse_size(value: object) -> int:
    """Bytes. As in trtexec, a bare number is MiB and every unit is a power of 1024."""
    match = _QUANTITY.fullmatch(str(value).strip().lower())
    if not match or match[2] not in _BYTES:
        raise ValueError(f"'{value}' is not a size. Write it as 4096MiB or 4G")
    return int(float(match[1]) * _BYTES[match[2]])


def format_size(size: float) -> str:
    power = min(int(math.log(max(size, 1), 1024)), 4)
    return f"{size / 1024**power:.4g} {('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def parse_duration(value: object) -> float:
    """Seconds, from `90`, `90s`, `10m` or `1h 30m`."""
    text = str(value).strip().lower()
    parts = _QUANTITY.findall(text)
    if _QUANTITY.sub("", text).strip() or any(unit not in _SECONDS for _, unit in parts):
        parts = []
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in parts)
    if seconds <= 0:
        raise ValueError(f"'{value}' is not a length of time. Write it as 90s, 10m or 1h")
    return seconds


def parse_tactic_sources(value: object) -> str:
    """Any trtexec spelling, such as `-cublasLt,+cublas`, as `-CUBLAS_LT,+CUBLAS`."""
    names = {name.replace("_", ""): name for name in TACTIC_SOURCES}
    changes = []
    for part in re.split(r"[,\s]+", str(value).strip()):
        name = names.get(part.lstrip("+-").upper().replace("_", ""))
        if name is None:
            raise ValueError(f"'{part}' is not a tactic source. {suggest(part.lstrip('+-'), TACTIC_SOURCES)}")
        if part[0] not in "+-":
            raise ValueError(f"'{part}' needs a sign. Write -{name} to turn it off or +{name} to turn it on")
        changes.append(part[0] + name)
    return ",".join(changes)


def _choice(word: object, choices: Sequence[str], what: str) -> str:
    name = _TYPE_NAMES.get(text := str(word).strip().lower(), text)
    if name not in choices:
        raise ValueError(f"'{word}' is not {what}. Use one of: {', '.join(choices)}")
    return name


def split_layer_precisions(value: object) -> dict[str, str]:
    """From trtexec's `conv:fp32,head*:fp16`, or from a map or its JSON, which can hold any name."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    pairs = value if isinstance(value, Mapping) else _named_words(str(value))
    found = {str(name): precision for name, precision in pairs.items()}
    if not found or "" in found:
        raise ValueError(
            f"'{value}' is not a list of nodes with precisions. Write it as conv1:fp32,head*:fp16"
        )
    return {
        name: _choice(each or "", LAYER_PRECISIONS, "a layer's precision") for name, each in found.items()
    }


def _named_words(text: str) -> dict[str, str]:
    """Quotes may be around the list, an item or a name. A name may hold colons and commas."""
    *parts, rest = re.split(r":\s*(\w+)[\"']?\s*(?:,|$)", text.strip())
    names = (re.sub(r"^[\"']+(.*?)[\"']*$", r"\1", name.strip()) for name in parts[::2])
    return {} if rest.strip() else dict(zip(names, parts[1::2], strict=True))


def parse_layer_precisions(value: object) -> str:
    """As trtexec has them, or as JSON where that text would be read as other names."""
    found = split_layer_precisions(value)
    text = ",".join(f"{name}:{precision}" for name, precision in found.items())
    return text if _named_words(text) == found else json.dumps(found)


def names_node(pattern: str, node: str) -> bool:
    """Only * is special, since nodes have brackets in their names."""
    return fnmatch.fnmatchcase(node, re.sub(r"([?\[])", r"[\1]", pattern))


def precision_lookup(precisions: Mapping[str, str]) -> Callable[[str], str | None]:
    """Gives a node's precision. Its own name decides, and else the longest pattern that fits."""
    patterns = sorted((each for each in precisions if "*" in each), key=len, reverse=True)

    def precision_of(node: str) -> str | None:
        fitting = (precisions[pattern] for pattern in patterns if names_node(pattern, node))
        return precisions.get(node) or next(fitting, None)

    return precision_of


def parse_formats(value: object) -> str:
    """trtexec's `fp16:chw,fp32:chw+hwc8`. From TensorRT 11 on it leaves the types out."""
    formats = []
    for part in str(value).strip().strip("'\"").split(","):
        kind, colon, layouts = part.rpartition(":")
        names = [_choice(each, _LAYOUTS, "a tensor's layout, as in fp16:chw") for each in layouts.split("+")]
        formats.append(
            (_choice(kind, _TENSOR_TYPES, "a tensor's type") + ":" if colon else "") + "+".join(names)
        )
    return ",".join(formats)


def split_tactics(value: object) -> dict[str, list[str]]:
    """From a map of layers, or its JSON. A layer has one tactic or a list."""
    hint = 'Write {"layer": "0x1f"}, as under `tactics` in results.json'
    try:
        data = json.loads(value) if isinstance(value, str) else value
    except json.JSONDecodeError as error:
        if str(value).lstrip().startswith("{"):
            raise ValueError(f"not valid JSON at line {error.lineno}, column {error.colno}. {hint}") from None
        data = None
    except (ValueError, RecursionError):
        data = None
    if not (isinstance(data, Mapping) and data and all(data.values())):
        raise ValueError(f"this is not a map of layers to tactics. {hint}")

    def checked(tactic: object) -> str:
        # Old releases log them as signed decimals.
        if re.fullmatch(r"-?[0-9]{1,19}", text := str(tactic)):
            return f"{int(text) % 2**64:#018x}"
        if not read_tactic(text):
            raise ValueError(f"'{text[:60]}' is not a tactic that can be chosen. {hint}")
        return text

    lists = {str(layer): each if isinstance(each, list) else [each] for layer, each in data.items()}
    return {layer: list(map(checked, tactics)) for layer, tactics in lists.items()}


def parse_tactics(value: object) -> str:
    """The name of a JSON file, or else the map as JSON."""
    if isinstance(value, str) and value.strip().lower().endswith(".json"):
        return value.strip()
    return json.dumps({layer: each if each[1:] else each[0] for layer, each in split_tactics(value).items()})


def parse_pattern(value: object) -> str:
    try:
        re.compile(str(value))
    except (re.error, OverflowError, RecursionError) as error:
        hint = "Put a backslash before brackets, in single quotes"
        raise ValueError(f"not a regular expression ({error}). {hint}") from None
    return str(value)
