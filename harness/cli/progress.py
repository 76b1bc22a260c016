"""Progress on standard error. Only a terminal needs rich, which is slow to import."""

import contextlib
import importlib
import sys
import threading
from collections.abc import Iterator

from harness.formats.outcomes import Outcome
from harness.formats.results import Cell
from harness.formats.text import one_line
from harness.formats.threads import in_background
from harness.report.stacks import cell_name
from harness.runner.observer import Observer

COLOURS = {
    Outcome.PASS: "green",
    Outcome.RAN: "cyan",
    Outcome.BUILT: "blue",
    Outcome.SKIPPED: "dim",
    Outcome.BROKEN: "yellow",
}


class PlainProgress(Observer):
    def __init__(self) -> None:
        self._total: int | None = None
        self._done = 0
        self._last: object = None
        self._lock = threading.Lock()

    def planned(self, total: int) -> None:
        self._total, self._done = total, 0
        # The tables that end a run are slow to import, and the cells need not wait for that.
        in_background(importlib.import_module, "harness.cli.terminal")

    def finished(self, cell: Cell) -> None:
        self._done += 1
        # A run's summary and a search's answer give the reasons for skips, each once.
        if cell.outcome is Outcome.SKIPPED and (self._total is not None or not cell.isolation):
            return
        # A search repeats cells to be sure of them, and only a different result is news.
        last, self._last = self._last, (cell.id, cell.outcome, cell.signature)
        if last == self._last:
            return
        words = [f"[{self._done}/{self._total}]"] if self._done <= (self._total or 0) else []
        words += [f"{cell.outcome or '':8}", one_line(cell_name(cell), 200)]
        if cell.reused or cell.seconds:
            words.append("(stored)" if cell.reused else f"({sum(cell.seconds.values()):.1f} s)")
        has_reason = cell.message and cell.outcome is not Outcome.BUILT
        reason = f": {one_line(cell.message, 160)}" if has_reason else ""
        self._print(" ".join(words) + reason, cell.outcome)

    def note(self, text: str) -> None:
        self._print(one_line(text, 400), None)

    def _print(self, line: str, outcome: Outcome | None) -> None:
        with self._lock:
            print(line, file=sys.stderr, flush=True)


class LiveProgress(PlainProgress):
    """The same lines, above a bar and the cells that are running."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        super().__init__()
        self.bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(bar_width=20),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self.bar.add_task("planning", total=None)
        self._running: dict[str, str] = {}

    def planned(self, total: int) -> None:
        super().planned(total)
        self.bar.update(self._task, total=total, completed=0, description="preparing")

    def started(self, cell: Cell) -> None:
        self._running[cell.id] = cell_name(cell)
        self._refresh()

    def finished(self, cell: Cell) -> None:
        super().finished(cell)
        self._running.pop(cell.id, None)
        self._refresh()

    def _refresh(self) -> None:
        first, *others = list(self._running.values()) or ["preparing"]
        more = f" and {len(others)} more" if others else ""
        self.bar.update(self._task, completed=self._done, description=one_line(first, 70) + more)

    def _print(self, line: str, outcome: Outcome | None) -> None:
        from rich.text import Text

        text = Text(line, style="" if outcome else "dim")
        if outcome:
            start = line.index(outcome)
            text.stylize(COLOURS.get(outcome, "red"), start, start + len(outcome))
        self.bar.console.print(text, soft_wrap=True)


@contextlib.contextmanager
def show_progress() -> Iterator[Observer]:
    if not sys.stderr.isatty():
        yield PlainProgress()
        return
    progress = LiveProgress()
    with progress.bar:
        yield progress
