"""Puts a reduction into words: its answer, and a report in the layout of NVIDIA's issue template."""

import platform
import re
import shlex
from collections import Counter

from harness.catalog.features import trtexec_spelling
from harness.formats.environment import LIBRARIES, Environment
from harness.formats.files import write_atomically
from harness.formats.matrix import load_case
from harness.formats.outcomes import Outcome
from harness.formats.privacy import Mask
from harness.formats.results import Cell, Status
from harness.formats.runtimes import Runtime
from harness.formats.text import one_line
from harness.formats.variants import Variant
from harness.formats.yaml_file import yaml_text
from harness.models.precisions import held_layers
from harness.models.prepare import Preparer
from harness.reduce.reducer import Reduction
from harness.report.stacks import package_of, release_of, runtime_of, version_of
from harness.report.wording import as_answer, marked, render, sentences
from harness.worker.events import UnsupportedError

REPORT = "report.md"
_PRIVATE_KEYS = ("image", "dockerfile", "interpreter", "tarball", "base")
_PATH = re.compile(r"(?:~|\$CACHE|(?<![\w.]))/(?:[^\s/:'\"]+/)+")
_MOST_LOG_LINES = 30


def describe(result: Reduction) -> None:
    """Fills in its answer and its notes."""
    parts = marked("reduction", result=result, operators=Counter(result.operators).most_common(12))
    answer = as_answer(parts)
    result.answer = " ".join(answer.details)
    result.notes = sentences("reduction_notes", result=result) if result.status is Status.FOUND else []
    error = [one_line(result.target.message, 300)] if result.to and result.target else []
    result.headline, result.advice, result.evidence = answer.headline, answer.advice, "measured"
    result.details = list(filter(None, [*answer.details, *error, *result.notes]))


def write_report(result: Reduction, environment: Environment, preparer: Preparer) -> None:
    """Adds the report and matrix.yaml to the reduced case."""
    cell, folder = result.cell, result.to
    assert cell is not None
    assert folder is not None
    entry = Mask().record(_matrix_entry(cell, environment, result.anonymized))
    matrix = {"format": 1, "cases": ["."], "environments": [entry]}
    write_atomically(folder / "matrix.yaml", yaml_text(matrix))
    (variant,) = load_case(folder).variants()
    report = render(
        "markdown/issue.md",
        result=result,
        cell=cell,
        entry=entry,
        log=_log_excerpt(cell, result.anonymized),
        version=version_of(cell) if runtime_of(cell) == "tensorrt" else release_of(cell),
        libraries=LIBRARIES,
        system=f"{platform.system()} {platform.machine()}",
        files=sorted(path.name for path in folder.iterdir()),
        trtexec=package_of(cell) == "tensorrt" and trtexec_line(variant, cell, preparer),
        reference=variant.case.spec.reference,
    )
    write_atomically(folder / REPORT, report)


def _matrix_entry(cell: Cell, environment: Environment, is_secret: bool) -> dict[str, object]:
    """What another machine can make: pinned, and without this one's files."""
    package, version = package_of(cell), version_of(cell)
    private = [key for key in _PRIVATE_KEYS if environment.get(key)]
    if private and (is_secret or private != ["image"]):
        return {package: version}
    if is_secret:
        packages = [f"packages.{name}" for name in environment.group("packages")]
        environment = environment.replace(dict.fromkeys(packages))
    return environment.replace({package: version} if environment.get(package) else {}).as_json()


def trtexec_line(variant: Variant, cell: Cell, preparer: Preparer) -> str | None:
    """None where the harness changed the model before the runtime saw it, or trtexec lacks a setting."""
    spec, options, route = variant.case.spec, variant.options, cell.applied.get("route")
    model = preparer.model(variant.case, variant.case.file(spec.model[0]))
    is_converted = route == "graph" or (route == "qdq" and not model.info.has_qdq)
    if is_converted or options.static_shapes or options.opset or options.fold_constants:
        return None
    given = options.model_dump(exclude_none=True, exclude={"layer_precisions"})
    # A strongly typed network has the model's own precisions, and the cell then records no constraints.
    by_layer = held_layers(preparer, variant) if "precision_constraints" in cell.applied else {}
    job = {
        "precision_flag": variant.precision if route in ("flag", "calibrator") else None,
        "model_flags": list(filter(None, cell.applied.get("model_flags", "").split(","))),
        "calibration": {"cache": spec.calibration},
        "options": given | ({"layer_precisions": by_layer} if by_layer else {}),
        "plugins": options.plugins,
    }
    stated = spec.model_dump(include={"profile", "profiles"})
    profiles = [{"shapes": each, "shape_tensors": {}} for each in stated["profiles"] or [stated["profile"]]]
    build = {"model": spec.model[0], "profiles": profiles}
    try:
        flags = trtexec_spelling(Runtime("trtexec"), version_of(cell)).build(job, build, "model.engine")
    except UnsupportedError:
        return None
    return shlex.join(["trtexec", *flags])


def _log_excerpt(cell: Cell, is_secret: bool) -> str:
    lines = [line for line in cell.evidence.splitlines() if line.strip()][:_MOST_LOG_LINES]
    is_told = any(cell.message[:40] in " ".join(line.split()) for line in lines)
    text = "\n".join(lines if is_told and cell.outcome is Outcome.ERROR else [cell.message])
    return _PATH.sub("", text) if is_secret else text
