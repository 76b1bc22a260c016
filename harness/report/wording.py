"""Renders the templates, and holds the phrases that they share as filters."""

import itertools
import re
import textwrap
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from harness.formats.environment import environment_label
from harness.formats.groups import consecutive
from harness.formats.outcomes import Outcome, Reference, Stage
from harness.formats.results import Answer, Cell, Direction, Ratio, ShapeResult
from harness.formats.text import first_line, one_line, printable
from harness.formats.values import format_shapes, format_size
from harness.formats.variants import variant_label
from harness.formats.words import count, few, join_words, name_of
from harness.report import stacks
from harness.verdict.judge import failure_of

TEMPLATES = Path(__file__).with_name("templates")
MAX_HEADLINE_WORDS = 12
_MOST_SPANS = 5
_MOST_SHAPES = 4

MARKS = tomllib.loads((TEMPLATES / "outcomes.toml").read_text(encoding="utf-8"))
"""By outcome, its symbol and its meaning."""

_FAILURES = {Outcome.CRASH: "a crash", Outcome.HANG: "a hang", Outcome.MISMATCH: "wrong outputs"}
_STAGES = {Stage.INFER: "inference", Stage.PARSE: "parsing", Stage.LOAD: "loading"}
_ROUTES = {
    "qdq": "Q/DQ nodes",
    "calibrator": "a calibrator",
    "flag": "a builder flag",
    "graph": "typed nodes",
}
_PARTS = {"route": "the way the precision is applied", "gpu": "the GPU", "runtime": "the runtime"}
_PATH = re.compile(r"(?<![\w/.])/(?:[\w.+-]+/)+((?:[\w+-]|\.\w)*)")
# PyTorch names a node like a path, after its operator: /encoder/norm/Pow_1, /act/PRelu, /rnn/LSTM.
_NODE = re.compile(r"/(?!(?:home|Users|root|data|mnt|media|opt|srv|tmp|usr|var|work\w*)/).*/[A-Z]\w*")
# An underscore inside a word is no emphasis, and escaping it would spoil CUDNN_STATUS_BAD_PARAM.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def escape(text: str) -> str:
    """One line that stays text: no HTML, link, image, table cell or emphasis."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def brief(message: str, limit: int = 160) -> str:
    """One line, without the paths of the machine that it came from."""
    short = _PATH.sub(lambda path: path[0] if _NODE.fullmatch(path[0]) else path[1], message)
    return one_line(short.rstrip().rstrip("."), limit)


def message_of(cell: Cell, limit: int = 160) -> str:
    """For a reader who does not know what the harness calls the reference."""
    if failure_of(cell) is Outcome.MISMATCH and cell.first_wrong:
        shape, found = cell.first_wrong
        # Earlier releases stored a wrong shape or type only in words.
        if found.expected or found.sort not in ("shape", "dtype"):
            return brief(flow(render("answers/difference.txt", found=found, occasion=shape.unsteady)), limit)
    return brief(cell.message, limit)


def _stage_name(stage: Stage) -> str:
    return _STAGES.get(stage, stage)


def describe_failure(cell: Cell) -> str:
    """Such as `a crash at inference, "SIGFPE"`."""
    failure = failure_of(cell)
    what = _FAILURES.get(failure or Outcome.ERROR, "an error")
    where = "" if failure is Outcome.MISMATCH or not cell.stage else f" at {_stage_name(cell.stage)}"
    return f'{what}{where}, "{message_of(cell)}"' if cell.message else what + where


def settings_name(labels: Mapping[str, str]) -> str:
    """A variant for a reader who has no case.yaml, such as `int8 (by Q/DQ nodes)`."""
    rest = dict(labels)
    model, precision, route = (rest.pop(key, "") for key in ("model", "precision", "quantization"))
    precision = "" if precision == "fp32" and (model or rest) else precision
    precision += f" (by {_route_name(route)})" if route else ""
    parts = [model and f"the model in {Path(model).name}", precision.strip(), variant_label(rest)]
    return join_words(list(filter(None, parts)))


def _route_name(route: str) -> str:
    return _ROUTES.get(route, route)


def unverified(cell: Cell) -> str | None:
    """Why a cell that did not fail still falls short of a pass with right outputs."""
    if cell.outcome is Outcome.BUILT:
        return brief(cell.message) or "the engine was not run"
    if cell.outcome is Outcome.RAN:
        return f"the outputs could not be checked ({brief(cell.message)})"
    if cell.is_precision_unused:
        return f"the builder put no {cell.applied['precision'].upper()} tensor into the engine"
    is_unchecked = cell.shapes and cell.reference is Reference.NONE
    return "the case asks for no check of the outputs" if is_unchecked else None


def _doubt(cell: Cell) -> str | None:
    """The same, in a sentence that has said what the cell lacks."""
    if cell.outcome is Outcome.BUILT:
        return brief(cell.message).partition(": ")[0]
    return brief(cell.message, 300) if cell.outcome is Outcome.RAN else unverified(cell)


def worth(cell: Cell) -> Outcome | None:
    """Its outcome, but `ran` for a pass that verifies nothing."""
    return Outcome.RAN if cell.outcome is Outcome.PASS and unverified(cell) else cell.outcome


def change_tag(direction: Direction, after: Cell | None) -> str:
    """A fix is one only where it is verified."""
    return "runs" if direction is Direction.FIXED and after and unverified(after) else direction


def lower_first(text: str) -> str:
    text = text.lstrip()
    return text[:1].lower() + text[1:]


def _by_runtime(cells: Sequence[Cell]) -> str:
    """Their stacks, with each runtime named once."""
    groups = itertools.groupby(sorted(cells, key=stacks.order), stacks.runtime_of)
    names = ((name_of(key), list(dict.fromkeys(map(stacks.release_name, own)))) for key, own in groups)
    return "; ".join(f"{runtime} {few(releases)}".strip() for runtime, releases in names)


def _shape_list(shapes: Iterable[ShapeResult]) -> str:
    names = list(dict.fromkeys(filter(None, (format_shapes(shape.inputs) for shape in shapes))))
    more = f" and {len(names) - _MOST_SHAPES} more" if names[_MOST_SHAPES:] else ""
    return brief("; ".join(names[:_MOST_SHAPES]), 300) + more


def _rejected_shape(cells: Sequence[Cell]) -> str:
    shapes = (each.inputs for cell in cells for each in cell.shapes if each.reference is Reference.REJECTED)
    return format_shapes(next(shapes, {}))


def _part(key: str) -> str:
    return _PARTS.get(key) or name_of(key)


def _moved(differs: Mapping[str, tuple[str | None, str | None]]) -> str:
    parts = [f"{_part(key)} ({old or 'none'} to {new or 'none'})" for key, (old, new) in differs.items()]
    return join_words(parts)


def _spans(places: Sequence[int], releases: Sequence[str]) -> str:
    runs = [[releases[place] for place in run] for run in consecutive(sorted(places))]
    if len(runs) > _MOST_SPANS:
        return f"{count(len(places), 'release')} from {runs[0][0]} to {runs[-1][-1]}"
    return join_words([run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs])


def _milliseconds(time: float) -> str:
    scale, unit = (1000, "µs") if time < 0.1 else (1, "ms") if time < 999 else (0.001, "s")
    return f"{time * scale:.3g} {unit}"


def format_ratio(found: Ratio | None) -> str:
    return f"{found.ratio:.2f}x ({found.low:.2f} to {found.high:.2f})" if found else ""


def format_distance(relative_l2: float | None) -> str:
    return "" if relative_l2 is None else f"{relative_l2:.2g}"


def _fenced(text: str) -> Markup:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Markup(f"{fence}\n{text}\n{fence}")


def _indented(text: str) -> Markup:
    return Markup(textwrap.indent(re.sub(r"[^\n\t\x20-\x7e\xa0-\U0010ffff]", " ", text), "    "))


def flow(text: object) -> str:
    """Lines are joined by a space, except before punctuation, so a template can give each clause a line."""
    return " ".join(re.sub(r"[ \t]*\n\s*(?=[,;:.])", "", str(text)).split())


def _clause(value: object) -> str:
    """Text such as " and more" keeps its space. What a macro gives has line breaks, and loses its indent."""
    text = str(value)
    return " " * (text.startswith(" ") and "\n" not in text) + flow(text)


_BASE = Environment(
    loader=FileSystemLoader(TEMPLATES),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    # Folding constants takes longer than it saves, in templates that are compiled for one command.
    optimized=False,
)
_BASE.globals.update(marks=MARKS)
_BASE.tests.update(unverified=unverified)
_BASE.filters.update(
    brief=brief,
    by_runtime=_by_runtime,
    code=lambda text: Markup(f"`{one_line(str(text).replace('`', ' '))}`"),
    counted=count,
    distance=format_distance,
    doubt=_doubt,
    environment=environment_label,
    failure=describe_failure,
    fenced=_fenced,
    few=few,
    first_line=first_line,
    indented=_indented,
    listed=lambda words: join_words(list(words)),
    lower_first=lower_first,
    upper_first=lambda text: flow(text)[:1].upper() + flow(text)[1:],
    message=message_of,
    milliseconds=_milliseconds,
    moved=_moved,
    name=name_of,
    one_line=one_line,
    part=_part,
    place=stacks.place_name,
    ratio=format_ratio,
    rejected_shape=_rejected_shape,
    release=stacks.release_of,
    route=_route_name,
    settings=settings_name,
    shapes=format_shapes,
    shape_list=_shape_list,
    size=format_size,
    spans=_spans,
    stack=stacks.stack_name,
    stage=_stage_name,
    stacks=lambda cells: list(dict.fromkeys(map(stacks.stack_name, cells))),
    subject=stacks.subject_name,
    unverified=unverified,
    variant=variant_label,
    variants=lambda cells: list(dict.fromkeys(settings_name(cell.variant) for cell in cells)),
    when=lambda moment: moment[:16].replace("T", " ") + " UTC",
)
# The folder of a template decides how the values in it are kept from becoming markup.
BY_FOLDER = {
    "answers": _BASE.overlay(finalize=_clause),
    "code": _BASE.overlay(finalize=lambda value: printable(str(value))),
    "markdown": _BASE.overlay(finalize=lambda text: text if isinstance(text, Markup) else escape(str(text))),
    "page": _BASE.overlay(autoescape=True),
    "terminal": _BASE.overlay(finalize=lambda value: printable(str(value))),
}


def render(template: str, /, **facts: object) -> str:
    return BY_FOLDER[template.partition("/")[0]].get_template(template).render(facts).rstrip() + "\n"


def sentences(template: str, /, **facts: object) -> list[str]:
    """Those of a template in answers/, where each starts with a dash."""
    return [text for mark, text in marked(template, **facts) if mark == "-"]


def marked(template: str, /, **facts: object) -> list[tuple[str, str]]:
    return parts_of(render(f"answers/{template}.txt", **facts))


def parts_of(text: str) -> list[tuple[str, str]]:
    """The parts of a rendered template of answers/, each with the mark in its first column.

    `#` is the headline, `>` the advice, `-` a sentence of evidence, and `=` one that only restates those.
    """
    first, *rest = re.split(r"(?m)^([-#>=])\s", text)
    parts = zip(["-", *rest[::2]], map(flow, [first, *rest[1::2]]), strict=True)
    return [(mark, text) for mark, text in parts if text]


def word_answer(template: str, /, **facts: object) -> Answer:
    return as_answer(marked(template, **facts))


def as_answer(parts: Sequence[tuple[str, str]]) -> Answer:
    """The first headline counts. If it is too long, it loses what is in brackets and then its end."""
    headline = next(text for mark, text in parts if mark == "#")
    if len(headline.split()) > MAX_HEADLINE_WORDS:
        headline = re.sub(r" \([^()]*\)", "", headline)
    if len(words := headline.split()) > MAX_HEADLINE_WORDS:
        headline = " ".join([*words[: MAX_HEADLINE_WORDS - 1], "[...]"])
    return Answer(
        headline=headline,
        advice=next((text for mark, text in parts if mark == ">"), ""),
        details=list(dict.fromkeys(text for mark, text in parts if mark == "-" and text != f"{headline}.")),
    )
