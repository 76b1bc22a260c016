"""Turn what a post says into case.yaml and matrix.yaml."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from harness.catalog.features import too_coarse
from harness.formats.case import CaseFile
from harness.formats.document import Document, as_list, fold, validate
from harness.formats.errors import InputError
from harness.formats.inputs import as_yaml
from harness.formats.matrix import REFERENCES
from harness.formats.outcomes import Kind
from harness.formats.results import Record
from harness.formats.text import printable
from harness.formats.values import spell_shapes, split_layer_precisions
from harness.formats.variants import Case
from harness.formats.versions import LATEST
from harness.formats.yaml_file import yaml_text
from harness.logs.diagnosis import Diagnosis
from harness.logs.rules import unmistakable
from harness.logs.signature import names_no_layer
from harness.logs.words import straight_quotes
from harness.models.description import ModelInfo
from harness.models.options import unknown_nodes
from harness.models.shapes import BOUNDS
from harness.support.model import fit_shapes
from harness.support.nearest_stack import StackDifference, nearest_stack
from harness.support.post import Post, Report, read_post
from harness.support.script import SCRIPT
from harness.support.shapes import Shapes
from harness.support.wording import note

MODEL = "model.onnx"
_LOWEST_FIRST = ("int8", "fp16", "bf16")
# What a case says of its own report, which the post replaces.
_ABOUT_THE_REPORT = ("title", "source", "reported", "expect")

MAX_PHRASES = 8
_SHORTEST_TELLING = 10
_CONDITION = re.compile(r"Assertion(?! Error).{3,200}? failed|Assertion Error in .{10,200}")
# A signature has these in words of its own, so they cannot be found by them.
_RESPELT = re.compile(
    r"(?i)(?:Cudnn|Cublas) Error in \S+ \d+|Cuda Error in \S+ \d+$|CUDA error ?\d+|synchronize failed \(\d+"
    r"|Could not initialize cu\w+|(?<=\[)Deconvolution|conv\dd_transpose"
)
_MISSING = (Kind.UNSUPPORTED_OP, Kind.PLUGIN_MISSING)

Span = tuple[int, int]


@dataclass
class CaseDraft:
    data: dict[str, Any]
    notes: list[str] = field(default_factory=list)


class Imported(Record):
    format: int = 1
    report: Report
    kind: Kind
    """With `signature` and `message`, the first real error in the post."""
    signature: str | None
    message: str
    case: Path
    """The folder that holds case.yaml."""
    matrix: Path
    model: Path
    """Where the case expects the model."""
    script: Path | None = None
    """The post's script, where the case runs that in place of a model."""
    environment: dict[str, str]
    differences: list[StackDifference]
    not_carried: dict[str, str]
    """Each flag that the case lacks, and why."""
    notes: list[str]


def import_text(text: str, to: Path, *, model: Path | None = None, or_beside: bool = False) -> Imported:
    """With `or_beside`, a folder that is taken gives way to NAME-2, NAME-3 and so on."""
    if model and not model.is_file():
        raise InputError(f"the model {model} does not exist", "Check the path.")
    post = read_post(text)
    # The model stays where it is: it may be large, and its weights may be in files beside it.
    draft = draft_case(post, str(model.absolute()) if model else MODEL)
    environment, differences = nearest_stack(post.report)
    script, left_out, packages = post.script, post.settings.not_carried, {}
    runs_script = script and not (script.lacks or model)
    if script and runs_script:
        draft, left_out, packages = _script_case(draft), {}, dict.fromkeys(script.packages, LATEST)
        draft.notes += [note("script_imports", script.other_modules)] if script.other_modules else []
    elif script:
        draft.notes.append(note("script_saved", script.lacks))
    lost = [note("not_carried", *each) for each in left_out.items()]
    files = ({SCRIPT: script.code} if script else {}) | {
        "case.yaml": _yaml(draft.data, [*post.notes, *draft.notes, *lost]),
        "matrix.yaml": matrix_text(environment | ({"packages": packages} if packages else {}), differences),
    }
    folder = _write(files, to, or_beside)
    return Imported(
        report=post.report,
        kind=post.error.kind,
        signature=post.error.signature,
        message=post.error.message,
        case=folder,
        matrix=folder / "matrix.yaml",
        model=model or folder / MODEL,
        script=folder / SCRIPT if runs_script else None,
        environment=environment,
        differences=differences,
        not_carried=left_out,
        notes=[*post.notes, *draft.notes, *_machine_notes(post.report)],
    )


def _script_case(draft: CaseDraft) -> CaseDraft:
    """The script has its own model and settings."""
    data = {"format": 1, "title": "A reported script", "command": ["python", SCRIPT]}
    if "reported" in draft.data:
        return CaseDraft(data | {"reported": draft.data["reported"]}, [note("script_runs")])
    return CaseDraft(data, [note("script_runs"), note("no_cause")])


def _machine_notes(report: Report) -> Iterator[str]:
    if report.gpu or report.driver:
        yield note("other_machine", report.gpu, report.driver)
    if report.is_jetson:
        yield note("jetson")


def matrix_text(environment: Mapping[str, object], comments: Sequence[object] = ()) -> str:
    return _yaml({"format": 1, "cases": ["."], "environments": [environment]}, comments)


def _yaml(data: dict[str, Any], comments: Sequence[object]) -> str:
    return "".join(f"# {printable(str(comment))}\n" for comment in comments) + yaml_text(data)


def _write(files: dict[str, str], to: Path, or_beside: bool) -> Path:
    with InputError.on_os_error(f"cannot write to {to}", "Give --to another folder."):
        folder, numbers = to, itertools.count(2)
        while not _is_free(folder, files):
            if not or_beside:
                problem = f"{to} is a file, or holds another case or matrix"
                raise InputError(problem, "Give --to a new folder.")
            folder = to.with_name(f"{to.name}-{next(numbers)}")
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            if not (folder / name).exists():
                with (folder / name).open("x", encoding="utf-8") as file:
                    file.write(content)
    return folder


def _is_free(folder: Path, files: dict[str, str]) -> bool:
    """Importing one post twice is no conflict."""
    present = [name for name in files if (folder / name).exists()]
    are_same = ((folder / name).read_bytes() == files[name].encode() for name in present)
    return not folder.is_file() and all(are_same)


def draft_case(post: Post, model: str = MODEL) -> CaseDraft:
    """A valid case. A setting that would spoil it is left out, with a note."""
    report = post.report
    draft = CaseDraft({"format": 1, "title": _title(post), "model": model})
    profiles = list(map(_profile, post.settings.profiles or [report.all_shapes]))
    options, shapes = post.settings.options, spell_shapes(report.shapes or {})
    if profiles[0] and not profiles[0].keys() & shapes.keys():
        # These are the fixed inputs beside the dynamic ones, not a size to run at.
        fixed = {name: dict.fromkeys(BOUNDS, dims) for name, dims in shapes.items()}
        profiles, shapes = [each | fixed for each in profiles], {}
    flags = [name for name in report.precision or [] if name not in options]
    settings = {
        # trtexec turns FP16 on for a DLA.
        "precision": _precision(flags or (["fp16"] if "dla" in options else []), draft.notes),
        **({"profiles": profiles} if profiles[1:] else {"profile": profiles[0]}),
        "shapes": [shapes] if shapes else None,
        "options": options,
        **post.settings.case,
        "reported": reported_pattern(post.error),
    }
    for key, value in settings.items():
        if not value:
            continue
        try:
            validate(CaseFile, Document("The post"), draft.data | {key: value})
            draft.data[key] = value
        except InputError as error:
            draft.notes.append(note("invalid_setting", key, error.message))
    if "reported" not in draft.data:
        draft.notes.append(note("no_cause"))
    return draft


def fit_case(post: Post, case: Case, model: ModelInfo) -> CaseDraft:
    """The case's own settings, under those that the post states."""
    stated, inputs = post.report.all_shapes, model.inputs
    # What the command line gives goes before the post.
    fitted, notes = ({}, []) if case.data_arguments else fit_shapes(stated, inputs)
    report = post.report.model_copy(update=dict.fromkeys(stated) | fitted)
    _leave_out_what_may_not_run(post, model)
    profiles = [fit_shapes(each, inputs)[0] for each in post.settings.profiles if fitted]
    settings = replace(post.settings, profiles=profiles)
    draft, own = draft_case(replace(post, report=report, settings=settings)), _own_settings(case)
    del draft.data["model"]
    if draft.data.keys() & {"profile", "profiles", "shapes"}:
        # Stored inputs and outputs have a shape of their own, unless every input is fixed.
        is_dynamic = any(tensor.is_dynamic for tensor in inputs)
        stored = ["inputs", *([] if case.spec.reference in REFERENCES else ["reference"])]
        dropped = ["profile", "profiles", "shapes", *(stored if is_dynamic else [])]
        if is_dynamic and case.spec.inputs:
            notes.append(note("data_not_used", "The case's data", "the post gives shapes of its own"))
        own = {key: value for key, value in own.items() if key not in dropped}
    if draft.data.get("precision", "int8") != "int8":
        own = {key: value for key, value in own.items() if key not in ("quantization", "calibration")}
    options = own.get("options", {}) | draft.data.get("options", {})
    data = {"format": 1} | own | draft.data | ({"options": options} if options else {})
    if "profiles" in draft.data and "shapes" not in data:
        # Stated, so that no batch is tried that lies between the profiles.
        ranges = draft.data["profiles"]
        runs = ({name: each[name][bound] for name in each} for each in ranges for bound in BOUNDS)
        data["shapes"] = list({str(run): run for run in runs}.values())
    return CaseDraft(data, [*notes, *draft.notes])


def _leave_out_what_may_not_run(post: Post, model: ModelInfo) -> None:
    """A run that lacks a setting and says so tells more than one that is refused or skipped."""
    options, precision = post.settings.options, _precision(post.report.precision or [], []) or "fp32"
    by_node = split_layer_precisions(options["layer_precisions"]) if "layer_precisions" in options else {}
    unsure = {
        "dla": "dla" in options,
        "sparsity": options.get("sparsity") == "force",
        "layer_precisions": bool(unknown_nodes(by_node, model) or too_coarse(by_node, precision)),
        "input_formats": options.get("input_formats", "").count(",") + 1 not in (1, len(model.inputs)),
        "output_formats": options.get("output_formats", "").count(",") + 1 not in (1, len(model.outputs)),
    }
    for option in filter(unsure.get, unsure):
        post.settings.leave_out(option)
    options.pop("gpu_fallback", None)


def _title(post: Post) -> str:
    name = re.sub(r"[^\w. -]", "", PureWindowsPath(post.report.onnx or "").name)[:80] or "A reported model"
    return name if post.error.kind is Kind.NONE else note("title", name, post.error.kind)


def _precision(flags: list[str], notes: list[str]) -> str | None:
    chosen = next((name for name in _LOWEST_FIRST if name in flags), None)
    if others := [name for name in flags if name != chosen]:
        notes.append(note("one_precision", chosen, others))
    return chosen


def _profile(stated: Mapping[str, Shapes]) -> dict[str, dict[str, str]]:
    """Bounds that the post omits are filled in as trtexec does: from opt, or else from max."""
    low, best, high = (spell_shapes(stated.get(f"{bound}_shapes", {})) for bound in BOUNDS)
    profile = {}
    for name in low | best | high:
        opt = best.get(name) or high.get(name) or low[name]
        profile[name] = {"min": low.get(name, opt), "opt": opt, "max": high.get(name, opt)}
    return profile


def _own_settings(case: Case) -> dict[str, Any]:
    """With whole paths, since the new case is in another folder."""
    spec = case.spec
    given = {fold(key): value for key, value in case.document.data.items() if value is not None}
    own = {key: value for key, value in given.items() if key not in _ABOUT_THE_REPORT}
    own["env"] = case.shown_env
    models = [str(case.file(name)) for name in spec.model]
    own["model"] = models if len(models) > 1 else models[0]
    # Data beside the model is found again there.
    beside = case.file(spec.model[0]).resolve().parent
    found = [each for each in case.found if isinstance(each, str) and Path(each).parent.resolve() != beside]
    if sets := [as_yaml(each, case.file) for each in spec.inputs or found]:
        own["inputs"] = sets if sets[1:] else sets[0]
    files = ["calibration", *([] if spec.reference in REFERENCES else ["reference"])]
    own |= {key: str(case.file(name)) for key in files if (name := getattr(spec, key))}
    own["options"] = options = {fold(key): value for key, value in spec.options.items()}
    if "plugins" in options:
        options["plugins"] = [str(case.file(name)) for name in as_list(options["plugins"])]
    for key in options.keys() & {"tactics", "exclude_tactics", "timing_cache"}:
        files_of_key = {
            name: str(case.file(name)) for each in case.variants() if (name := each.options.files.get(key))
        }
        values = [files_of_key.get(str(value), value) for value in as_list(options[key])]
        options[key] = values if values[1:] else values[0]
    return {key: value for key, value in own.items() if value != {}}


def reported_pattern(error: Diagnosis) -> str | None:
    """The phrases that made the error's signature, so that names, paths and line numbers may differ."""
    if error.signature is None or error.kind is Kind.CRASH or error.is_vague:
        return None
    message = straight_quotes(error.message)
    missing = error.signature.partition(": ")[2]
    if error.kind in _MISSING and missing.isidentifier() and missing not in message:
        # Only the lines around it named the operator, and "Plugin not found" alone fits any.
        return rf"(?:for op|find plugin):? {missing}\b|operator: {missing} .*Plugin not found"
    spans = _signature_words(message, error.signature)
    if first_match := next(unmistakable(message), None):
        rule, telling = first_match
        # Where the rule names the fault, the signature's words are ours and not the message's.
        spans = [telling.span(), *([] if rule.fault else spans)]
    spans += [match.span() for match in _RESPELT.finditer(message)][:1]
    if names_no_layer(error.signature) and (name := re.search(r"(?<=for node )[^\s,()]+", message)):
        # Nothing but its name tells this layer from any other.
        spans.append(name.span())
    phrases = [_phrase(message, span) for span in _joined(message, spans)]
    phrases = [phrase for phrase in phrases if re.search(r"[A-Za-z]{3}", phrase)]
    if len("".join(phrases)) < _SHORTEST_TELLING:
        condition = _CONDITION.search(message)
        return condition and _literal(condition[0])
    # Each gap is atomic, so a line that does not match is not tried in every possible way.
    first, *rest = phrases[:MAX_PHRASES]
    return first + "".join(f"(?>.*?{phrase})" for phrase in rest)


def _phrase(message: str, span: Span) -> str:
    """Error 3 is not error 35, nor the module `tensorrt` the module `tensorrt_bindings`."""
    start, end = span
    ends_a_word = re.match(r"\w(?!\w)", message[end - 1 :])
    return _literal(message[start:end]) + (r"\b" if ends_a_word else "")


def _literal(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")


def _signature_words(message: str, signature: str) -> list[Span]:
    spans = []
    for word in set(re.findall(r"\w+", re.sub(r"^\w+:|\S* #\w{8}$", "", signature))):
        # A signature has names from code without their style.
        styled = "_?".join(word).replace("d_?i_?m_?s", "dim(?:ension)?s")
        found = list(re.finditer(rf"(?<![\w/])[mk_]?{styled}_?(?![\w/])", message, re.IGNORECASE))[-1:]
        if not found and (word[0].isupper() or len(word) > 4):
            # An operator or a component can be part of a longer word: importPad, cudaConvolutionRunner.
            found = list(re.finditer(word, message, re.IGNORECASE))[:1]
        spans += [match.span() for match in found]
    return spans


def _joined(message: str, spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not re.search(r"\w", message[joined[-1][1] : start]):
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
