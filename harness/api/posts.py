"""`harness import`, `explain`, `known` and `triage`."""

import contextlib
import functools
import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.api.arguments import PathLike, enter_in_report
from harness.formats.destination import check_free, draft
from harness.formats.environment import parse_environment
from harness.formats.errors import HarnessError, InputError
from harness.formats.matrix import load_case, with_data
from harness.formats.out_folder import RESULTS, check_ours
from harness.formats.privacy import Mask
from harness.formats.results import Cell, Results
from harness.formats.settings import Settings
from harness.report.folder import ReportFolder, read_source
from harness.runner.lab import Lab
from harness.runner.observer import Observer
from harness.store.database import Store
from harness.support.case import Imported, import_text
from harness.support.explain import Explanation, as_known_faults, explain_text, on_record
from harness.support.post import MAX_LOG_MIB, MAX_POST_MIB, STANDARD_INPUT, read_post, read_text
from harness.support.reply import write_reply
from harness.support.triage import Triage, Triager


def import_post(post: PathLike, *, to: PathLike | None = None, model: PathLike | None = None) -> Imported:
    """Writes the case and matrix of a post, which is a file or `-`. Without `to`, into a new folder here."""
    text = read_text(post, MAX_POST_MIB)
    name = "post" if os.fspath(post) == STANDARD_INPUT else Path(post).stem
    return import_text(text, Path(to or name), model=Path(model) if model else None, or_beside=not to)


def explain(
    log: PathLike, *, known: Sequence[PathLike] = (), settings: Settings | None = None
) -> Explanation:
    """The first real error in a log, which is a file or `-`. `known` are more files of known faults."""
    text = read_text(log, MAX_LOG_MIB)
    results, earlier = _stored((settings or Settings()).out)
    return explain_text(text, results=results, earlier=earlier, files=[Path(path) for path in known])


def known(*, settings: Settings | None = None) -> dict[str, Any]:
    """The stored findings, as the content of a file of known faults."""
    out = (settings or Settings()).out
    is_stored = out.is_file() or (out / RESULTS).exists() or Store.exists(out)
    faults = as_known_faults(Mask().record(read_source(out))) if is_stored else []
    if not faults:
        hint = "Run `harness bisect` or `harness triage` first, or give their folder with --out."
        raise InputError(f"{out} holds no findings about an error", hint)
    return {"format": 1, "faults": faults}


def _stored(out: Path) -> tuple[Results, list[Cell]]:
    """Whatever can be read: a log is explained without them too."""
    try:
        results = read_source(out)
    except (HarnessError, OSError):
        return Results(), []
    failures: list[Cell] = []
    with contextlib.suppress(HarnessError, OSError), contextlib.closing(Store(out, in_memory=True)) as store:
        failures = store.failures()
    return results, failures


def triage(
    post: PathLike,
    model: PathLike,
    *,
    environment: str | None = None,
    to: PathLike | None = None,
    inputs: Sequence[PathLike] = (),
    shapes: Sequence[str] = (),
    fresh: bool = False,
    settings: Settings | None = None,
    observer: Observer | None = None,
) -> Triage:
    """Reproduces a post, which is a file or `-`, searches for a cure and writes the reply.

    `model` is an .onnx file, a model.py or a case. `to` must be new or empty, and is by default made here.
    """
    text, case, settings = read_text(post, MAX_POST_MIB), load_case(model), settings or Settings()
    if not case.spec.model:
        raise InputError(f"{case.name} has no ONNX model", "Use `harness bisect` for a command or an engine.")
    case = with_data(case, inputs, shapes)
    asked, read = parse_environment(environment) if environment else None, read_post(text)
    to = Path(to) if to else _new_folder(post)
    versions, records = on_record(read.error, text, *_stored(settings.out))
    result = Triage(
        report=read.report, reported_error=read.error.message, versions=versions, known=records, to=to
    )
    check_free(to, settings.out)
    check_ours(settings.out)
    with draft(result.to.absolute()) as folder, Lab(settings, observer) as lab:
        enter = functools.partial(enter_in_report, lab)
        triager = Triager(read, result, folder, lab, lab.preparer, lab.resolver, enter, lab.has_gpu, fresh)
        triager.run(case, asked)
        result = Mask().record(result)
        result.reply = write_reply(result)
        if (path := folder.write("reply.md", result.reply)).name != "reply.md":
            lab.observer.note(f"{result.to} already has a reply.md, so the reply is in {path.name}")
        folder.keep()
        if findings := list(filter(None, (result.bisect, result.workaround))):
            report = ReportFolder(lab.store)
            for finding in findings:
                lab.store.add_finding(finding)
            report.publish()
    return result


def _new_folder(post: PathLike) -> Path:
    stem = "post" if os.fspath(post) == STANDARD_INPUT else Path(post).stem
    names = (f"{stem}-triage" + (f"-{number}" if number > 1 else "") for number in itertools.count(1))
    return Path(next(itertools.filterfalse(os.path.lexists, names)))
