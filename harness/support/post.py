"""Reads a post, past what forums, mail and terminals did to it: the reporter's stack, command and error."""

import html
import itertools
import os
import re
import sys
from dataclasses import dataclass
from typing import BinaryIO

from harness.formats.errors import InputError
from harness.formats.results import Record
from harness.formats.text import decode
from harness.logs.diagnosis import Diagnosis, diagnose
from harness.logs.words import straight_quotes
from harness.support.commands import find_commands, without_comments
from harness.support.loose_settings import engine_precision, prose_precisions, read_loose_settings
from harness.support.platform import uses_tensorrt_provider
from harness.support.post_patterns import TABLES, Claim, phrase
from harness.support.script import Script, find_script
from harness.support.settings import Settings, model_named, read_flags
from harness.support.shapes import Shapes, loose_shapes
from harness.support.stack import RTX, read_stack
from harness.support.tools import find_tools
from harness.support.wording import note

_TENSORRT_OUTPUT = re.compile(r"(?i:trtexec)|--trt\b|\[(?:TRT|TensorRT)\]|Error Code \d+:")
MAX_POST_MIB = 4
MAX_LOG_MIB = 64
STANDARD_INPUT = "-"

_MARKUP = re.compile(
    r"\x1b\[[\d;]{0,20}m|<!--[^<>]{0,1000}-->|</?(?:b|strong|em|code|pre)>"
    r"|(?P<line><br ?/?>|</?(?:p|li)>)"
)
_PLAIN = str.maketrans(
    {"\uff1a": ":", "\uff08": "(", "\uff09": ")", "\r": "\n"}
    | dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u200b\u200e\ufeff\u00ad", "")
)
_ESCAPE = re.compile(r"\\([\\`*_{}\[\]()<>#+.!|=~&:-])")
_PATH_START = re.compile(r"(?:\b[A-Za-z]:|(?<![\\\w])\.)\\[_.]")
_TERMINAL_WIDTHS = (80, 100, 120, 132)
_NARROWEST = 50
# A list item, a heading, a line of a log, a field or a command.
_OWN_LINE = re.compile(
    r"\s*(?:$|[-*\u2022>#|$] |\d{1,2}[.)] |\*\*|```|##|&&&&|\[(?:\d\d/|[A-Za-z]+\])|Traceback"
    r"|[A-Z][\w ()+/-]{0,60}:(?:\s|$)|\S*(?:trtexec|polygraphy)(?:\.exe)? (?:-|run|convert))"
)
_PROSE = re.compile(r"(?!\s*(?:#|//))(?!.*(?: --\w|=))(?=.*[a-z]+,? [a-z]+,? [a-z]).*[\w,]")


class Report(Record):
    """As the post states them. Null where it does not."""

    tensorrt: str | None = None
    """Also the one that JetPack, L4T, DeepStream or Triton comes with."""
    platform: str | None = None
    """What TensorRT is used through, such as JetPack 6.0."""
    inferred_tensorrt: str | None = None
    """The platform's, where the post states none."""
    tensorrt_rtx: str | None = None
    onnxruntime: str | None = None
    """Only where the post has no TensorRT version, container, command or error."""
    cuda: str | None = None
    cudnn: str | None = None
    driver: str | None = None
    gpu: str | None = None
    container: str | None = None
    onnx: str | None = None
    min_shapes: Shapes | None = None
    opt_shapes: Shapes | None = None
    max_shapes: Shapes | None = None
    shapes: Shapes | None = None
    precision: list[str] | None = None
    """Empty for a command with no precision flag, and null where the post gives none."""
    workspace_mib: int | None = None
    tactic_sources: str | None = None
    calib: str | None = None

    @property
    def runtime(self) -> tuple[str, str | None]:
        """The package, which is TensorRT unless the post names another, and its version."""
        if self.tensorrt_rtx or self.platform == RTX:
            return "tensorrt-rtx", self.tensorrt_rtx
        if self.onnxruntime:
            return "onnxruntime", self.onnxruntime
        return "tensorrt", self.tensorrt or self.inferred_tensorrt

    @property
    def all_shapes(self) -> dict[str, Shapes]:
        return {key: shapes for key, shapes in self if key.endswith("shapes") and shapes}

    @property
    def is_jetson(self) -> bool:
        named = f"{self.gpu} {self.container} {self.platform}"
        return bool(re.search(r"(?i)jetson|orin|xavier|tegra|l4t|jetpack", named))

    @property
    def names_a_stack(self) -> bool:
        return bool(self.runtime[1] or self.container)


@dataclass(frozen=True)
class Post:
    report: Report
    error: Diagnosis
    settings: Settings
    notes: list[str]
    """Readings that someone should check."""
    symptoms: set[str]
    """What it complains of in its own words, by their keys in post_patterns.toml."""
    script: Script | None

    @property
    def gets_past_the_build(self) -> bool:
        runs = self.symptoms & {"slow", "builds", "wrong_results"}
        return bool(runs) and "does_not_build" not in self.symptoms


def read_post(text: str) -> Post:
    script, pasted = find_script(text), straight_quotes(without_markup(text))
    uncut = join_cut_lines(pasted)
    # A log has its own signs of a wrapped message, which `diagnose` knows.
    error, text = diagnose(uncut), join_wrapped_lines(uncut)
    stack, notes = read_stack(text, error.kind)
    names_tensorrt = any(stack.get(key) for key in ("tensorrt", "tensorrt_rtx", "container", "platform"))
    if names_tensorrt or uses_tensorrt_provider(text) or _TENSORRT_OUTPUT.search(text):
        stack["onnxruntime"] = None
    settings = _read_settings(text, notes, is_tensorrt=not stack["onnxruntime"])
    notes += [note("cut_lines")] if uncut != pasted else []
    symptoms = {name for name in TABLES["symptom"] if phrase("symptom", name).search(text)}
    return Post(Report(**stack, **settings.report), error, settings, notes, symptoms, script)


def _read_settings(text: str, notes: list[str], *, is_tensorrt: bool) -> Settings:
    """From a command, or else from a tool's settings, then from code, then from prose."""
    live = without_comments(text)
    commands, (tools, as_command) = find_commands(live), find_tools(live)
    if not (commands or tools) and (commands := find_commands(without_comments(text, keep_prompts=True))):
        notes.append(note("prompt_or_comment"))
    tool_shapes = {}
    if commands and tools:
        # People try trtexec to see whose fault it is, or only to load what the tool built.
        builds = commands[0].subject or any(flag.key == "onnx" for flag in commands[0].flags)
        is_command = bool(builds) and commands[0].claim is not Claim.WORKS
        notes.append(note("command_and_tools", tools, is_command))
        tool_shapes = {key: each for key, each in read_flags(as_command).report.items() if "shapes" in key}
        commands, tools = (commands, []) if is_command else ([], tools)
    readings = [read_flags(command) for command in commands]
    settings = readings[0] if readings else read_loose_settings(live)
    if tools:
        loose, settings = settings, read_flags(as_command)
        settings.report, settings.options = loose.report | settings.report, loose.options | settings.options
    stated, said = settings.report, prose_precisions(live) if is_tensorrt else None
    stated["onnx"] = stated.get("onnx") or model_named(live) or model_named(text)
    # A tool may show one shape of an engine whose profile the post's own code sets.
    given = {key for key in stated if key.endswith("shapes")}
    is_open = not given or (tools and given == {"shapes"})
    # A command with no shapes did not run at those that the model was exported with.
    elsewhere = (loose_shapes(live, with_examples=not commands) or tool_shapes) if is_open else {}
    shapes = {key: each for key, each in elsewhere.items() if key not in given}
    claim, do_differ = commands[0].claim if commands else None, any(each != settings for each in readings)
    doubts = {
        "loose_settings": not (commands or tools) and stated.keys() & {"precision", "workspace_mib"},
        "failing_command" if claim is Claim.FAILS else "likeliest_command": do_differ,
        "command_works": claim is Claim.WORKS,
        "loose_shapes": shapes,
    }
    notes += [note(doubt) for doubt, applies in doubts.items() if applies]
    notes += [note("tool_settings", tools)] if tools else []
    if said and not {*said} & {*stated.get("precision", ())}:
        notes.append(note("prose_precision", said, "precision" not in stated))
    if said is None and "precision" not in stated and (said := engine_precision(live)) is not None:
        notes.append(note("engine_precision", said))
    stated |= shapes | {"precision": stated.get("precision", said or ([] if tools else said))}
    return settings


def read_text(source: str | os.PathLike[str], max_mib: int) -> str:
    """The text of a file, or of standard input for `-`, with Unix line ends."""
    name = os.fspath(source)
    if name == STANDARD_INPUT:
        return _read(sys.stdin.buffer, "standard input", max_mib)
    if name.startswith(("http://", "https://")):
        raise InputError(f"{name} is a link, and links are never fetched", "Save the page's text to a file.")
    if name.endswith(".onnx"):
        raise InputError(
            f"{name} is a model, not a text", "`harness check` says which versions take a model."
        )
    hint = "Give a text file, or - for standard input."
    with InputError.on_os_error(name[:200], hint), open(name, "rb") as file:
        return _read(file, name, max_mib)


def _read(file: BinaryIO, name: str, max_mib: int) -> str:
    content = file.read((max_mib << 20) + 1)
    if len(content) > max_mib << 20:
        raise InputError(f"{name} is larger than {max_mib} MiB", "Keep the part around the first error.")
    text = decode(content, name)
    if not text.strip():
        raise InputError(f"{name} is empty", "Paste the text into it.")
    if text.count("\0", 0, 4096) > 8:
        raise InputError(f"{name} is not text", "Give the post or log itself, not a model or an archive.")
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def without_markup(text: str) -> str:
    text = re.sub(r"\S+", _unescaped, text) if "\\" in text else text
    text = _MARKUP.sub(lambda tag: "\n" if tag["line"] else "", text)
    text = re.sub(r"&(?:nbsp|amp|lt|gt|quot|#39);", lambda entity: html.unescape(entity[0]), text)
    return text.replace("\r\n", "\n").translate(_PLAIN)


def _unescaped(word: re.Match[str]) -> str:
    """A backslash that escapes nothing shows a Windows path, whose other backslashes are its own too."""
    is_path = re.search(r"\\\w", _ESCAPE.sub("", word[0])) or _PATH_START.search(word[0])
    return word[0] if is_path else _ESCAPE.sub(r"\1", word[0])


def join_cut_lines(text: str) -> str:
    """A terminal cuts each long line at its last column, even within a word."""
    lines = text.split("\n")
    if (width := max(map(len, lines))) not in _TERMINAL_WIDTHS:
        return text
    breaks = [_is_wrapped(line, following, width) for line, following in itertools.pairwise([*lines, ""])]
    cuts = [is_break and len(line) == width for line, is_break in zip(lines, breaks, strict=True)]
    if 2 * sum(cuts) <= sum(breaks):
        return text
    # A copy may have lost the space before a flag.
    return "".join(
        line + ("" if is_cut and not following.startswith("--") else "\n")
        for line, following, is_cut in zip(lines, [*lines[1:], ""], cuts, strict=True)
    )


def join_wrapped_lines(text: str) -> str:
    """Mail and editors wrap between words. Only a sentence or an open quote shows that a line goes on."""
    lines = text.split("\n")
    width = max((len(line) for line in lines if " " in line), default=0)
    return "".join(
        line + (" " if _is_wrapped(line, following, width) and _goes_on(line) else "\n")
        for line, following in itertools.pairwise([*lines, ""])
    )


def _is_wrapped(line: str, following: str, width: int) -> bool:
    fits = len(line) + 1 + len(following.partition(" ")[0]) <= width
    return _NARROWEST <= width <= _TERMINAL_WIDTHS[-1] and not fits and not _OWN_LINE.match(following)


def _goes_on(line: str) -> bool:
    return line.count('"') % 2 == 1 or bool(_PROSE.fullmatch(line[-_TERMINAL_WIDTHS[-1] :].rstrip()))
