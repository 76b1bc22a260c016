"""The reporter's versions, GPU and container: of all that a post names, those that fail."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harness.catalog.releases import major
from harness.formats.outcomes import Kind
from harness.formats.words import name_of
from harness.support.mentions import MOST_MENTIONS, MOST_NAMED, Mention, Source, choose, rivals
from harness.support.platform import NGC_IMAGE, settle_platform
from harness.support.post_patterns import TABLES, Claim, any_of, claim_at, patterns, phrase, term
from harness.support.wording import note

RTX = "TensorRT-RTX"
_DOTTED = term("dotted")
_VERSIONED = ("tensorrt", "tensorrt_rtx", "onnxruntime", "cuda", "cudnn")
_TAG = term("tag")
# nvidia-smi's "CUDA Version" is the newest that the driver allows, so it is set aside as a last resort.
_CEILING = "driver-allows"
# A version that borrows its name from the one before: "TensorRT 8.6 works, but it fails on 10.3".
_FURTHER = re.compile(
    r"(?i)(?:(?!cud|tensor|trt|onnx|torch|python|jetpack|driver|opset|deepstream|ubuntu|l4t|triton)[^\d\n]){0,60}?"
    rf"(?:\b(?:to|from|on|in|with|but|and|or|vs\.?) |[,/>()\u2192] ?)v?({_DOTTED})"
    r"(?!\.?\d| ?(?:[kmg]i?b?|m?s|sec\w*|min\w*|hours?|x|fps)\b| ?%)"
)

_LABELS: dict[str, str] = {key: any_of("label", key) for key in TABLES["label"]}
_VERSION = term("version")
_IMAGE = (
    r"(?<![\w./-])((?:[a-z0-9][\w.-]{0,60}/){0,4}[a-z][\w.-]{0,60} ?: ?\w[\w.-]{0,100}"
    r"|nvcr\.io/[\w./-]{1,100})"
)
_MISTYPED_DOT = re.compile(r"(?<=\d)(?:\.\.|\u3002|,(?=\d(?:,\d| |$)))(?=\d)")
_OLDEST_TENSORRT, _OLDEST_CUDA, _BEYOND_ANY = 2, 6, 18
_NAME = (
    r"[\s>#*+\u2022|-]{0,12}(?:\d{1,2}[.)] ?)?(?:"
    + "|".join(f"(?P<{key}>{label})" for key, label in _LABELS.items())
    + r")[ _]?(?:versions?(?: (?:in|on|of|used) ?\w{0,12}| or commit ID)?|ver\.?|版本号?)?"
)
_ASIDE = r"\s{0,40}(?:\([^()]{0,80}\)\s{0,4})?"
_LABEL = re.compile(
    # The dash of `TensorRT-8.6` is part of a name.
    rf"(?i)(?:^|(?<=[,;|\t\uff0c])|(?<=  )|(?<= - )){_NAME}{_ASIDE}"
    r"(?::|==?|\||[-\u2013\u2014]+>?(?=\s)|(?<=[\sn])-(?=\d))"
)
# With no colon, only a line that holds a value and nothing else is taken for a field.
_UNMARKED = re.compile(
    rf"(?i){_NAME}(?:\s*\([^()\d]{{0,80}}\))?[\s,(]+(?:e\.g\.,? )?([^:,()]{{1,40}})[\s,:)]*"
)
_BARE_VALUE = re.compile(rf"(?i)(?:[a-z]{{1,8}}[ -]?)?{_VERSION}\S*(?: ?[\[(].*| [DG][PA])?|nvcr\.io\S+")
_CARD = re.compile(rf"(?i)(?:\w+ )?(?:{term('gpu_name')}|(?:[1-5]0[5-9]0|nano|nx)\b)[\w ().-]{{0,20}}")
_ANY = "(tensorrt|trt|cuda|cudnn|driver)"
_AND = r" ?(?:[/&+,]|and) ?"
_SHARED_LABEL = re.compile(rf"(?i){_ANY}{_AND}{_ANY}(?:{_AND}{_ANY})?(?: versions?)? ?: ?([^\n]{{0,80}})")
_CONTEXT_LINES, _LONGEST_LINE = 6, 400


@dataclass(frozen=True)
class _Field:
    """A labelled line, such as a template's field or a table's row."""

    key: str
    above: str
    """The lines before it, which may say whether this stack works."""
    written: str


def read_stack(text: str, error: Kind = Kind.NONE) -> tuple[dict[str, str | None], list[str]]:
    """The stack that fails, and a note on each choice among several versions and on each inference."""
    text = _with_reports_as_fields(phrase("form", "not_stated").sub("", text).replace("*", " "))
    fields = list(_find_fields(text))
    mentions, chosen = {}, {}
    for key in _PARSERS:
        filled = [field for field in fields if field.key == key][:MOST_MENTIONS]
        mentions[key] = [*_in_fields(key, filled), *_in_text(key, text)]
        if key == "cuda" and not filled and (limit := re.search(rf"{_CEILING} ({_DOTTED})", text)):
            mentions[key].append(Mention(limit[1], Source.DRIVER_LIMIT, Claim.NEITHER))
        chosen[key] = choose(mentions[key], has_field=bool(filled) and key in _REPORTED)
    platform, notes = settle_platform(text, chosen, error)
    if platform and platform.facts.is_jetson:
        # The other cards are those that the model was trained or tried on.
        boards = [each for each in mentions["gpu"] if phrase("form", "jetson").search(each.value)]
        chosen["gpu"] = choose(boards, has_field=False) or chosen["gpu"]
    stack = {key: mention.value if (mention := chosen[key]) else None for key in _REPORTED}
    software = {key: mention for key in (*_VERSIONED, "container") if (mention := chosen[key])}
    names_failing = any(each.claim is Claim.FAILS for each in software.values())
    names_rtx = phrase("form", "tensorrt_rtx").search(text)
    for key, mention in software.items():
        named, works = f"{name_of(key.replace('_', '-'))} {mention.value}", mention.claim is Claim.WORKS
        is_compared = (works and names_failing) or (key == "tensorrt" and names_rtx and mention.works)
        if works and key == "onnxruntime":
            stack[key] = None
        elif is_compared and mention.source is Source.PROSE:
            stack[key] = None
            notes.append(note("left_out_as_working", named))
        elif others := rivals(mention, mentions[key]):
            notes.append(note("rival_versions", named, others))
        elif works:
            notes.append(note("version_works", named))
    if stack["tensorrt_rtx"]:
        return stack, notes
    if not stack["tensorrt"] and names_rtx:
        return stack | {"platform": RTX}, notes
    if platform and not stack["tensorrt"]:
        is_shipped, inferred = platform.facts.ships_tensorrt, platform.tensorrt or None
        stack |= {"inferred_tensorrt": inferred, "tensorrt": inferred if is_shipped else None}
        notes.append(note("tensorrt_inferred", platform, is_shipped))
    return stack | {"platform": str(platform) if platform else None}, notes


def _with_reports_as_fields(text: str) -> str:
    """Tools spread a version over several lines or columns."""

    def version(header: re.Match[str]) -> str:
        return f"\n{header[1].removeprefix('NV_')} version: {'.'.join(header.groups()[1:])}"

    def image(banner: re.Match[str]) -> str:
        return "\n" + NGC_IMAGE.format(banner[1].lower().replace("triton", "tritonserver"), banner[2])

    def provider(fields: re.Match[str]) -> str:
        return f"{fields[0]}\n{fields[1]} version: {fields[2]}"

    def libraries(field: re.Match[str]) -> str:
        named = re.findall(rf"(?i)(?<![a-z+])(cuda|cudnn|tensorrt|trt)[ _-]?v?({_DOTTED})", field[1])
        return field[0] + "".join(f"\n{name} version: {number}" for name, number in named)

    if "triton" in text.lower():
        text = phrase("form", "llm_image").sub(NGC_IMAGE.format("tritonserver", r"\1-trtllm-python"), text)
    text = phrase("form", "provider_libraries").sub(libraries, text)
    text = phrase("form", "tegra_release").sub(r"\nL4T version: \1.\2", text)
    text = phrase("form", "provider_version").sub(provider, text)
    if phrase("form", "tensorrt_rtx").search(text) or re.search(r"(?i)version\W{1,4}RTX", text):
        text = phrase("form", "rtx_in_field").sub("TensorRT-RTX version: ", text)
    text = phrase("form", "nvidia_smi").sub(rf"Driver Version: \1\n{_CEILING} \2", text)
    text = re.sub(any_of("form", "banner"), image, re.sub(any_of("form", "header"), version, text))
    return re.sub(any_of("form", "listed_image"), r"\1:", text)


def _in_fields(key: str, fields: list[_Field]) -> Iterator[Mention]:
    for field in fields:
        if value := _PARSERS[key](_without_others(key, field.written)):
            start = len(field.above) + max(field.written.find(value), 0)
            end = start + (len(value) if value in field.written else 0)
            yield from _with_further(key, value, Source.FIELD, field.above + field.written, (start, end))


def _without_others(key: str, written: str) -> str:
    """In "CUDA: as in JetPack 6.0", the number is not CUDA's."""
    if key not in ("tensorrt", "cuda", "cudnn"):
        return written
    others = [_LABELS[each] for each in ("tensorrt", "cudnn", "jetpack", "deepstream") if each != key]
    return re.sub(rf"(?i)(?:{'|'.join(others)}|py(?:thon|torch)?|torch|ubuntu)[ -]?v?[\d.]+", "", written)


def _in_text(key: str, text: str) -> Iterator[Mention]:
    for source, table in ((Source.TOOL, "printed"), (Source.PROSE, "said")):
        for pattern in patterns(table, key):
            for match in itertools.islice(re.finditer(f"(?ia){pattern}", text), MOST_MENTIONS):
                if value := _PARSERS[key](match[1]):
                    end = match.start(1) + len(match[1].rstrip("."))
                    yield from _with_further(key, value, source, text, (match.start(1), end))


def _with_further(
    key: str, value: str, source: Source, text: str, span: tuple[int, int]
) -> Iterator[Mention]:
    yield Mention(value, source, claim_at(text, *span), text.startswith(("/", "\\"), span[1]))
    for _ in range(0 if key in ("driver", "gpu", "container") else MOST_NAMED):
        further = _FURTHER.match(text, span[1])
        # A number far from the named one is no version of the same product.
        if not further or abs(int(major(further[1])) - int(major(value))) > 4:
            return
        span = further.span(1)
        yield Mention(further[1], source, claim_at(text, *span))


def _version(value: str, oldest: int = 1) -> str | None:
    """The first number that can be one. A container's tag (22.08) or `x86_64` may come before it."""
    value = _MISTYPED_DOT.sub(".", value.replace(".so.", " "))
    numbers = re.findall(rf"(?<![\d.]){_VERSION}(?!\d)", value, re.ASCII)
    return next((number for number in numbers if oldest <= int(major(number)) < _BEYOND_ANY), None)


def _library(value: str) -> str | None:
    """TensorRT and cuDNN also pack their versions: 8502 is 8.5.2, and 100800 is 10.8.0."""
    if packed := re.match(r"\W{0,2}v?(?:([5-9])(\d)(\d\d)|(9|1\d)(\d\d)(\d\d))\b(?!\.\d)", value):
        return ".".join(str(int(part)) for part in packed.groups() if part)
    return _version(re.sub(r"(?i)(?:cu(?:da)?|int|fp|bf)[ -]?[\d.]+", "", value), _OLDEST_TENSORRT)


def _cuda(value: str) -> str | None:
    packed = re.search(r"(?i)(?:\bcu(?:da)?|^(?=\d{3}$))(9|1\d)(\d)\b", value)
    plain = _version(value[: packed.start()] if packed else value, _OLDEST_CUDA)
    return plain or (f"{packed[1]}.{packed[2]}" if packed else None)


def _matching(pattern: str) -> Callable[[str], str | None]:
    return lambda value: (
        found[0] if (found := re.search(rf"(?<![\d.]){pattern}(?!\d)", value, re.ASCII)) else None
    )


def _driver(value: str) -> str | None:
    value = re.sub(rf"(?i){_LABELS['l4t']}\W{{0,3}}r?[\d.]+", "", value)
    number = re.search(r"(?<![\d.])(?:\d{3}(?:\.\d{1,3}){0,2}|[3-9]\d\.\d\d?\.\d\d?)(?!\d)", value)
    return number[0] if number else None


def _gpu(value: str) -> str | None:
    rest_of_stack = r"(?i)^GPU \d+:|\(UUID.*|[,;\uff0c] ?(?:cuda|cudnn|tensorrt|(?:nvidia )?driver).*"
    name = " ".join(re.sub(rest_of_stack, "", value).split()).strip("\"'.:, -")
    if (aside := phrase("form", "gpu_aside").search(name)) and re.search(
        f"(?i){term('card')}", name[: aside.start()]
    ):
        name = name[: aside.start()]
    is_index_or_size = re.fullmatch(r"(?i)[\d,]{1,3}|[\d.]+ ?[MG]i?B.*|true|false|yes|d?gpu|jetson", name)
    return None if is_index_or_size or phrase("form", "nothing").fullmatch(name) else name[:100]


def _container(value: str) -> str | None:
    value = re.sub(r"(?i)https?://\S+|^(?:container|docker)(?: image)? ?[:,-]", "", value)
    images = [image.replace(" ", "").rstrip(".") for image in re.findall(_IMAGE, value, re.ASCII)]
    images = [re.sub(phrase("form", "short_image"), r"nvcr.io/nvidia/\1", image) for image in images]
    return next(
        (image for image in images if "/" in image or re.search(r":(?:\d+\.\d|latest|\w+-\w)", image)), None
    )


_PARSERS: dict[str, Callable[[str], str | None]] = {
    "tensorrt": _library,
    "tensorrt_rtx": _version,
    "onnxruntime": _matching(r"[01]\.\d\d?(?:\.\d)?"),
    "cuda": _cuda,
    "cudnn": _library,
    "driver": _driver,
    "gpu": _gpu,
    "container": _container,
    "jetpack": _matching(r"[3-9](?:\.\d){0,2}"),
    "l4t": _matching(r"(?:28|3\d)(?:\.\d){0,2}"),
    "deepstream": _matching(r"[4-9](?:\.\d){0,2}"),
    "triton": _matching(rf"(?:{_TAG}|2\.(?:[5-9]|\d\d)(?:\.\d)?)"),
    "torch_tensorrt": _matching(r"[0-2]\.\d\d?(?:\.\d)?"),
}
_REPORTED = (*_VERSIONED, "driver", "gpu", "container")


def _find_fields(text: str) -> Iterator[_Field]:
    text = _SHARED_LABEL.sub(_one_label_each, text)
    lines = [part[:_LONGEST_LINE] for line in text.split("\n") for part in _template_lines(line)]
    filled = [(number, line) for number, line in enumerate(lines) if line.strip()]
    for (number, line), (_, following) in itertools.pairwise([*filled, (0, "")]):
        above = "\n".join([*lines[max(number - _CONTEXT_LINES, 0) : number], ""])
        for key, written in _on_line(line, following.strip()):
            yield _Field(key, above, written)


def _on_line(line: str, following: str) -> Iterator[tuple[str, str]]:
    labels = list(_LABEL.finditer(line))
    # Issue forms put the label in a heading, and people put the value under its label.
    alone = _LABEL.fullmatch(line.rstrip(" :") + ":")
    if alone and (
        "commit" in line.lower()
        or (_is_value(_key(alone), following) and not _names_another(following, _key(alone)))
    ):
        yield _key(alone), following
    elif (unmarked := _UNMARKED.fullmatch(line)) and _is_value(_key(unmarked), unmarked.groups()[-1].strip()):
        yield _key(unmarked), unmarked.groups()[-1].strip()
    else:
        for label, end in zip(labels, [*(later.start() for later in labels[1:]), len(line)], strict=False):
            key, written = _key(label), line[label.end() : end].strip(" \t|,;*")
            if "version" in label[0].lower() or not _is_message(key, written):
                yield key, written


def _key(label: re.Match[str]) -> str:
    return next(key for key in _LABELS if label[key])


def _is_value(key: str, written: str) -> bool:
    return bool((_CARD if key == "gpu" else _BARE_VALUE).fullmatch(written) and _PARSERS[key](written))


def _names_another(written: str, key: str) -> bool:
    name = re.match(r"(?i)[a-z]{2,}", written)
    return (
        key != "gpu" and bool(name) and not re.match(rf"(?i){_LABELS[key]}|cu\d|nvcr|release|jp|ds", written)
    )


def _is_message(key: str, written: str) -> bool:
    """Programs print `TensorRT: export failure 12.5s` and `CUDA:0 (Tesla T4)`."""
    if key in ("gpu", "container") or phrase("form", "nothing").fullmatch(written):
        return False
    return not _PARSERS[key](" ".join(written.split()[:2]))


def _template_lines(line: str) -> list[str]:
    """Where a copy has lost its line breaks, the template's own labels still divide it."""
    starts = [label.start() for label in phrase("form", "template_label").finditer(line)]
    cuts = [start for start in starts if line[start - 1 : start] == " "] if len(starts) > 1 else []
    return [line[start:end] for start, end in itertools.pairwise([0, *cuts, len(line)])]


def _one_label_each(shared: re.Match[str]) -> str:
    """`CUDA/cuDNN: 11.3 / 8.2` as two fields."""
    *names, written = filter(lambda group: group is not None, shared.groups())
    if re.search(r"(?i)cudnn|tensorrt", written):
        return "\n" + written
    values = re.split(r"(?i)[/&,]| \+ | and |(?<=\d) +(?=v?\d)", written)
    pairs = itertools.zip_longest(names, values[: len(names)], fillvalue="")
    return "".join(f"\n{name} version: {value}" for name, value in pairs)
