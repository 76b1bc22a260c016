"""Runs the models of `trained_models.py`, and keeps each cell with what it computed, for `score.py`.

    python benchmarks/verdicts/record.py MODELS RECORDS --env onnxruntime=1.32.0 --env onnxruntime=1.20.1

Each cell is saved as it ends, and the same command goes on where it stopped. Several processes may fill
one folder, and share out the cells that they have in common. On a borrowed GPU, add `--minutes 4
--one-engine --no-noise`, and score anywhere. TensorRT-RTX builds on the CPU, so start several with
`--share-gpu`. TensorRT times its kernels, and is quickest alone, with `--keep-builder`.
"""

import argparse
import contextlib
import fcntl
import json
import os
import re
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from harness.api.arguments import variants_of
from harness.environments.neighbours import Neighbours
from harness.formats.environment import Environment, parse_environments
from harness.formats.errors import HarnessError
from harness.formats.matrix import load_case
from harness.formats.outcomes import Outcome, Reference, Stage
from harness.formats.results import Cell
from harness.formats.settings import Settings
from harness.formats.variants import Variant
from harness.models.noise import Noise
from harness.models.prepare import Preparer
from harness.models.reference import Expected, References
from harness.runner.lab import Lab
from harness.runner.plan import Pace
from harness.runner.workers import Workers
from harness.verdict.assessor import Assessor
from harness.verdict.outputs import Checker

DATA = ("real", "made-up")
REMEDIES = ["fold_constants=true", "static_shapes=true"]
"""A model that is refused gets one more try, with these."""
_LOG_CHARACTERS = 200_000


def write_case(folder: Path, model: Path, inputs: Sequence[Path], settings: Sequence[str]) -> Variant:
    """Without `inputs`, the harness makes some up, in the shapes of the real ones."""
    folder.mkdir()
    shutil.copyfile(model / "model.onnx", folder / "model.onnx")
    shapes = {name: array.shape for name, array in np.load(model / "real.npz").items()}
    files = [shutil.copyfile(each, folder / each.name).name for each in inputs]
    (folder / "case.yaml").write_text(json.dumps({"inputs": files} if files else {"shapes": shapes}))
    (variant,) = variants_of([load_case(folder)], settings)
    return variant


def inputs_of(lab: Lab, model: Path, data: str, records: Path) -> Path:
    """Made-up ones are kept with the records, as another numpy may draw others."""
    path = model / "real.npz" if data == "real" else records / model.name / data / "inputs.npz"
    if not path.exists():
        with lab.preparer.scratch() as folder:
            (feed,) = lab.preparer.feeds(write_case(folder / "case", model, [], []))
            draft = path.with_name(f"{os.getpid()}.npz")
            np.savez(draft, **{name: np.load(file) for name, file in feed.files.items()})
            draft.replace(path)
    return path


def processor_seconds(process: str = "self") -> float:
    """Of a process and all below it, living or not. Unlike the wall clock, it leaves out other programs."""
    # A thread or a child may end while it is read, and the others' time must still count.
    while Path("/proc", process).exists():
        with contextlib.suppress(OSError):
            ticks = Path("/proc", process, "stat").read_text().rpartition(")")[2].split()[11:15]
            lists = Path("/proc", process).glob("task/*/children")
            below = sum(processor_seconds(child) for each in lists for child in each.read_text().split())
            return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + below
    return 0


class Stopwatch:
    def __init__(self) -> None:
        self._spent = {"seconds": Counter[str](), "wall_seconds": Counter[str]()}

    @contextlib.contextmanager
    def timing(self, step: str) -> Iterator[None]:
        used, started = processor_seconds(), time.monotonic()
        try:
            yield
        finally:
            self._spent["wall_seconds"][step] += time.monotonic() - started
            self._spent["seconds"][step] += processor_seconds() - used

    def timing_calls(self, owner: type, name: str, step: str) -> Any:
        return mock.patch.object(owner, name, self.timing(step)(getattr(owner, name)))

    def read(self) -> dict[str, dict[str, float]]:
        return {
            clock: {
                "preparing": spent["preparing"],
                "running": spent["all"] - spent["preparing"] - spent["judging"],
                "judging": spent["judging"],
            }
            for clock, spent in self._spent.items()
        }


@dataclass
class Run:
    cell: Cell
    log: str
    """Only of a cell that went wrong."""
    outputs: dict[tuple[int, str], dict[str, np.ndarray]]
    """By feed and occasion. A later inference has some only where they are not the first's."""
    times: dict[str, dict[str, float]]


def run(lab: Lab, variant: Variant, environment: Environment, pace: Pace) -> Run:
    kept, watch, check, check_repeat = {}, Stopwatch(), Checker.check, Checker.check_repeat

    def keep(index: int, event: dict[str, Any] | None, folder: Path) -> None:
        if event and event["outputs"]:
            arrays = {name: np.load(folder / file) for name, file in event["outputs"].items()}
            kept[index, event.get("occasion", "first")] = arrays

    def first(checker: Checker, feed: Any, event: Any, folder: Path) -> Any:
        keep(feed.index, event, folder)
        return check(checker, feed, event, folder)

    def later(checker: Checker, result: Any, feed: Any, event: Any, folder: Path) -> Any:
        keep(feed.index, event, folder)
        return check_repeat(checker, result, feed, event, folder)

    # Starting a worker is no part of any one cell.
    with lab.warming_up(variant, environment):
        lab.preparer.material(variant)
    with (
        mock.patch.multiple(Checker, check=first, check_repeat=later),
        watch.timing_calls(Preparer, "prepare", "preparing"),
        watch.timing_calls(Assessor, "assess", "judging"),
        watch.timing("all"),
    ):
        task = lab.planner.plan(variant, environment)
        ((_, attempt),) = lab.run([replace(task, pace=pace, borrows_timings=pace is Pace.QUICK)])
    cell, log = attempt.cell, attempt.log[-_LOG_CHARACTERS:]
    went_wrong = cell.failed or cell.outcome is Outcome.BROKEN
    return Run(cell, f"{cell.outcome}: {cell.message}\n{log}" if went_wrong else "", kept, watch.read())


def record(
    lab: Lab, variant: Variant, environment: Environment, targets: list[Path], facts: dict[str, Any]
) -> Cell:
    """Each of the variant's sets of inputs has a target. A broken cell leaves only its log."""
    pace = Pace.QUICK if facts["keeps_builder"] else Pace.FRESH
    settings, result = facts["settings"], run(lab, variant, environment, pace)
    log = result.log
    if result.cell.failed and result.cell.stage in (Stage.PARSE, Stage.BUILD):
        second = run(lab, *variants_of([variant.case], settings + REMEDIES), environment, pace)
        log += f"\nWith {' '.join(REMEDIES)}: {second.log or second.cell.outcome}"
        if second.outputs:
            settings, result = settings + REMEDIES, second
    if log:
        targets[0].with_suffix(".log").write_text(log)
    for (index, occasion), arrays in result.outputs.items():
        np.savez_compressed(targets[index].with_suffix(f".{occasion}.npz"), **arrays)
    cell = result.cell
    whole = facts | result.times | {"cell": cell.model_dump(mode="json"), "settings": settings}
    for target in targets if cell.outcome is not Outcome.BROKEN else []:
        # The rename comes last, so a kill leaves no half of a record.
        (draft := target.with_suffix(".draft")).write_text(json.dumps(whole))
        draft.replace(target)
    return cell


def cases(options: argparse.Namespace) -> list[tuple[Path, str, Sequence[str]]]:
    """Every model comes in one precision before any in the next, and on real inputs before made-up ones."""
    found = sorted(options.models.glob("*/real.npz"), key=lambda x: x.with_name("model.onnx").stat().st_size)
    models = [options.models / name for name in options.only or (each.parent.name for each in found)]
    if missing := [model.name for model in models if model / "real.npz" not in found]:
        sys.exit(f"{options.models} has no {', '.join(missing)}. trained_models.py writes the models.")
    sooner, later = [], []
    for precision in options.precisions:
        for model in models:
            is_quantized = model.name.startswith("quantized")
            if is_quantized and precision != options.precisions[0]:
                continue
            own = "fp32" if is_quantized else precision
            # An INT8 engine is calibrated on its first inputs, and would cut off the others' values.
            if options.one_engine and own != "int8":
                sooner.append((model, own, DATA))
            else:
                sooner.append((model, own, DATA[:1]))
                later.append((model, own, DATA[1:]))
    return sooner + later


def folder_name(environment: str, settings: list[str]) -> str:
    return re.sub(r"[^\w.]+", "-", "-".join([re.sub(r"/bin/python[\d.]*", "", environment), *settings]))


@contextlib.contextmanager
def claiming(target: Path) -> Iterator[bool]:
    """Whether it is for this process to record. The lock ends with the process."""
    with target.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield not target.exists()


def record_all(lab: Lab, options: argparse.Namespace) -> None:
    environments = {text: parse_environments(text)[0] for text in options.env}
    for model, precision, sets in cases(options):
        settings = [f"precision={precision}", *options.set]
        facts = {
            "settings": settings,
            "is_first": True,
            "sets": len(sets),
            "keeps_builder": options.keep_builder,
        }
        facts |= {"is_judged": not options.no_noise, "shares_gpu": options.share_gpu}
        # What is prepared within the block goes with it, so its first cell finds nothing cached.
        with contextlib.ExitStack() as block:
            variant = None
            for text, environment in environments.items():
                name = Path(folder_name(text, options.set), f"{precision}.json")
                targets = [options.records / model.name / data / name for data in sets]
                for target in targets:
                    target.parent.mkdir(parents=True, exist_ok=True)
                with claiming(targets[-1]) as is_ours:
                    if not is_ours:
                        continue
                    if variant is None:
                        inputs = [inputs_of(lab, model, data, options.records) for data in sets]
                        folder = block.enter_context(lab.preparer.scratch())
                        variant = write_case(folder / "case", model, inputs, settings)
                    started, cell = time.monotonic(), record(lab, variant, environment, targets, facts)
                said = f"{time.monotonic() - started:.1f} s: {cell.outcome} {cell.message[:200]}"
                print(model.name, "+".join(sets), precision, name.parent, said, flush=True)
                facts["is_first"] = False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("models", type=Path)
    add("records", type=Path)
    add("--env", required=True, action="append")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="an option for every cell")
    add("--only", nargs="+", help="models by name, in this order; by default all, the smallest first")
    add("--precisions", nargs="+", default=["fp32", "fp16", "int8"], help="in this order")
    add("--wheels", type=Path, help="a folder of wheels, on a machine with no network")
    add("--minutes", type=float, default=0, help="stop after this long, and drop the cell in progress")
    add("--one-engine", action="store_true", help="for the real and the made-up inputs, but in INT8")
    add("--share-gpu", action="store_true", help="do not wait for other cells on it; the record says so")
    add(
        "--keep-builder",
        action="store_true",
        help="run TensorRT's cells in one process, with one timing cache",
    )
    add("--no-noise", action="store_true", help="leave it to score.py; until then verdicts are rough")
    options = parser.parse_args()
    for number in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit("The time is up. Run the same command to go on."))
    signal.setitimer(signal.ITIMER_REAL, 60 * options.minutes)
    if options.no_noise:
        mock.patch.multiple(Noise, sample=lambda *_: {}, overflows=lambda *_, **__: None).start()
        mock.patch.object(References, "second_opinion", return_value=Expected(Reference.NONE)).start()
    if options.share_gpu:
        mock.patch.object(Workers, "_holding", return_value=contextlib.nullcontext(Neighbours())).start()
    with tempfile.TemporaryDirectory() as out:
        settings = Settings(
            out=Path(out), isolation="venv", wheels=options.wheels, offline=bool(options.wheels)
        )
        try:
            with Lab(settings) as lab:
                record_all(lab, options)
        except HarnessError as error:
            sys.exit(f"{error.message}\n{error.hint or ''}")


if __name__ == "__main__":
    main()
