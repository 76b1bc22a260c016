"""The log rules as data for the page's script, so that its search reads a log as `explain` does."""

import re
from functools import cache
from typing import Any

from harness.catalog.error_facts import searchable_knowledge
from harness.catalog.names import MISSING
from harness.formats.outcomes import Kind
from harness.formats.results import Cell
from harness.logs.diagnosis import CONTEXT, diagnose
from harness.logs.messages import MAX_CHARACTERS, MAX_LINES, SIGNALS, clip
from harness.logs.rules import patterns_of, rules, table
from harness.logs.signature import format_signature
from harness.logs.words import STATUS

_WORDINGS = (
    *("colour", "restart", "python_frame", "prefix", "foreign_prefix", "heading", "unfinished"),
    *("error_mark", "harmless", "not_harmless", "fatal_warning", "vague", "echo", "no_gpu_echo"),
    *("worker_echo", "operator", "layer_type", "file", *SIGNALS),
    *("skipped_for", "too_little_workspace", "myelin_check", "quantized", "tensorrt_parser"),
)
# What Python spells otherwise. Without atomic groups a pattern matches the same, only more slowly.
_SPELLINGS = {
    r"\(\?P<": "(?<",
    r"\(\?P=(\w+)\)": r"\\k<\1>",
    r"\(\?>": "(?:",
    r"(?<=\d\})\+": "",
    r"\\Z": "$",
}


def for_script(pattern: str, flags: str = "") -> tuple[str, str]:
    """The arguments of JavaScript's `RegExp`."""
    if leading := re.match(r"\(\?([ims]+)\)", pattern):
        pattern, flags = pattern[leading.end() :], flags + leading[1]
    for old, new in _SPELLINGS.items():
        pattern = re.sub(old, new, pattern)
    return pattern, "".join(sorted(set(flags)))


def _wording(name: str) -> list[tuple[str, str]]:
    """Each comes in a group that sets its flags, which browsers from before 2025 know only for the whole."""
    groups = (pattern[2:-1].partition(":") for pattern in patterns_of(name))
    return [for_script(pattern, flags) for flags, _, pattern in groups]


@cache
def log_rules() -> dict[str, Any]:
    return {
        "limits": {"context": CONTEXT, "characters": MAX_CHARACTERS, "lines": MAX_LINES},
        "signals": SIGNALS,
        "status": for_script(STATUS, "g"),
        "wordings": {name: _wording(name) for name in _WORDINGS},
        "rules": [
            {
                "pattern": for_script(rule.regex, "i"),
                "family": _family(rule.kind),
                "fault": rule.fault,
                "needs_mark": rule.needs_mark,
            }
            for rule in rules()
        ],
        "families": {kind: _family(kind) for kind in Kind},
        "usual_layers": table("names")["usual_layers"],
        "layers": table("names")["layers"],
        "aliases": [(for_script(pattern, "i"), words) for pattern, words in _aliases()],
    }


def knowledge() -> dict[str, Any]:
    """What the catalog has on record, and how an error says that a name is missing."""
    records = searchable_knowledge()
    for record in records:
        record |= {key: for_script(record[key]) for key in ("pattern", "near") if key in record}
        if (kind := record.pop("kind", Kind.OTHER)) is not Kind.OTHER:
            record["family"] = _family(kind)
    missing = {language: list(map(for_script, patterns)) for language, patterns in MISSING.items()}
    return {"records": records, "missing": missing}


def _family(kind: Kind) -> str:
    """Kinds that one message may be of, by what is around it."""
    return format_signature(Kind.UNSUPPORTED_OP if kind is Kind.PLUGIN_MISSING else kind, "")


def _aliases() -> list[tuple[str, str]]:
    """The words that a signature has where a log has a number or another name."""
    names = table("names")
    return [
        *(
            (rf"{library} Error in \S+ {number}\b", f"{library}_STATUS_{name}")
            for library, statuses in names["statuses"].items()
            for number, name in statuses.items()
        ),
        *((rf"Cuda Error in \S+ {number}$", words) for number, words in names["old_cuda_numbers"].items()),
        *((rf"(?:error|failure|failed)[_: (]*(?:{old})\b", new) for new, old in names["cuda_errors"].items()),
        *((rf"\b{old}\b", new) for old, new in names["renamed"].items()),
        *((rf"\b{old}\b", new) for old, new in names["spoken_of"].items()),
        *((pattern, "workspace") for pattern in patterns_of("too_little_workspace")),
        *((pattern, "quantized") for pattern in patterns_of("quantized")),
    ]


def as_logged(cell: Cell) -> dict[str, str] | None:
    """A failure as a pasted log would show it. Wrong outputs and hangs leave no error in a log."""
    if cell.kind in (Kind.MISMATCH, Kind.HANG):
        return None
    log = cell.evidence or f"[E] {cell.message}"
    if cell.kind is Kind.CRASH:
        log += f"\nProcess terminated by signal {cell.signal}"
    found = diagnose(log)
    if found.signature is None or found.line is None:
        return None
    around = log.split("\n")[max(found.line - CONTEXT, 0) : found.line + CONTEXT]
    return {"signature": found.signature, "message": found.message, "around": "\n".join(map(clip, around))}
