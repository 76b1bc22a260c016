"""An output folder's report. Each command updates its own part of it, and keeps the rest."""

import contextlib
import fcntl
import json
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from harness.formats.errors import BrokenError, HarnessError
from harness.formats.files import file_digest, write_atomically
from harness.formats.identity import (
    UNKNOWN_CELLS,
    latest_traces,
    latest_upgrades,
    name_cases,
    question,
    request_key,
)
from harness.formats.out_folder import RESULTS, check_ours, is_report_file
from harness.formats.outcomes import Outcome
from harness.formats.privacy import Mask
from harness.formats.results import Cell, Comparison, Finding, LayerTrace, PastResult, Results, Run, Upgrade
from harness.report.baseline import absent, compare, departed
from harness.report.kept_comparison import keep, restore
from harness.report.merge import join_histories, still_unfinished, under_names, without_stand_ins
from harness.store.database import Store
from harness.store.results_file import mask_for, read_results

_HISTORY = TypeAdapter(dict[str, list[PastResult]])
_UPGRADES = TypeAdapter(list[Upgrade])
_TRACES = TypeAdapter(list[LayerTrace])


class ReportFolder:
    def __init__(self, store: Store) -> None:
        self._store, self._contents, self.path = store, store.contents, store.folder
        with self._locked():
            self._catch_up()

    def read(self) -> Results:
        store, contents = self._store, self._contents
        with store.transaction():
            cells, unfinished = without_stand_ins(contents.cells(), contents.unfinished())
            findings, cases = store.findings(), contents.cases()
            brought = _HISTORY.validate_python(contents.fact("history") or {})
            history = join_histories([store.history(), brought])
            header = Mask().record(Run.model_validate(contents.fact("run") or {}))
            baseline = restore(contents.fact("baseline"), cells)
            upgrades, traces = self._upgrades(), self._traces()
        named = {each.case for records in (cells, findings, traces) for each in records}
        cases = {name: info for name, info in cases.items() if name in named}
        run = header.replace(complete=not unfinished, unfinished=unfinished, cases=cases)
        history = {cell.id: history[cell.id] for cell in cells if cell.id in history}
        return Results(
            run=run,
            cells=cells,
            findings=findings,
            upgrades=upgrades,
            traces=traces,
            history=history,
            baseline=baseline,
        )

    def publish(self, *, strict: bool = False, allows_slower: bool = False) -> Results:
        """Writes every file of the report."""
        hint = "The results are in the store. Free some space, then run `harness report`."
        with BrokenError.on_os_error(f"cannot write the report to {self.path}", hint), self._locked():
            check_ours(self.path)
            self._catch_up()
            results = self.read()
            results.run.strict |= strict
            results.run.allows_slower |= allows_slower
            try:
                write_report(results, self.path)
            finally:
                self._contents.put_fact("published", _digest(self.path / RESULTS))
        return results

    def add(self, part: Results) -> Results:
        """Brings in another folder's results, and returns them under the names that they have here."""
        contents = self._contents
        with self._store.transaction():
            held = self.read()
            known = contents.cases()
            part = under_names(part, name_cases(part.run.cases, known))
            newer = {
                name: info.replace(place=info.place + known.get(name, info).place[1:])
                for name, info in part.run.cases.items()
                if name not in known or (info.digest and _latest(part, name) >= _latest(held, name))
            }
            contents.put_cases(newer)
            self._add_cells(held, part)
            asked = {question(finding): finding for finding in held.findings}
            for finding in part.findings:
                old = asked.get(question(finding))
                if old is None or (old != finding and old.finished <= finding.finished):
                    self._store.add_finding(finding, is_new=False)
            self._put_upgrades([*held.upgrades, *part.upgrades])
            self._put_traces([*held.traces, *part.traces])
            history = join_histories([held.history, part.history])
            contents.put_fact("history", _HISTORY.dump_python(history))
            header = part.run.replace(strict=part.run.strict or held.run.strict)
            contents.put_fact("run", header.model_dump(exclude={"cases", "unfinished"}))
            if part.baseline:
                self.set_baseline(part.baseline, part.cells)
        return part

    def add_upgrade(self, upgrade: Upgrade) -> Upgrade:
        """Returns it as stored, about its cases as they are now."""
        upgrade = Mask().record(upgrade)
        with self._store.transaction():
            cases = self._contents.cases()
            for each in upgrade.comparisons:
                each.case_digest = cases[each.case].digest if each.case in cases else ""
            self._put_upgrades([*self._upgrades(), upgrade])
        return upgrade

    def _upgrades(self) -> list[Upgrade]:
        return Mask().record(_UPGRADES.validate_python(self._contents.fact("upgrades") or []))

    def _put_upgrades(self, upgrades: list[Upgrade]) -> None:
        self._contents.put_fact("upgrades", _UPGRADES.dump_python(latest_upgrades(upgrades), mode="json"))

    def add_trace(self, trace: LayerTrace) -> LayerTrace:
        """Returns it as stored, about its case as that is now."""
        with self._store.transaction():
            info = self._contents.cases().get(trace.case)
            trace = Mask().record(trace.replace(case_digest=info.digest if info else ""))
            self._put_traces([*self._traces(), trace])
        return trace

    def _traces(self) -> list[LayerTrace]:
        return Mask().record(_TRACES.validate_python(self._contents.fact("traces") or []))

    def _put_traces(self, traces: list[LayerTrace]) -> None:
        self._contents.put_fact("traces", _TRACES.dump_python(latest_traces(traces), mode="json"))

    def compare_with_baseline(
        self, cells: list[Cell], earlier: Results, left_out: Collection[str] = (), may_retire: bool = False
    ) -> Comparison:
        """Returns the comparison of `cells`, and gives the report that of all its own.

        `left_out` are the requests that a filter passed over, which are not missing.
        """
        asked = set(map(request_key, cells))
        # A baseline that itself lacked a cell was accepted without it.
        retired = departed(earlier.baseline if may_retire else None) - asked - set(left_out)
        if retired:
            self._retire(retired, accepted=earlier.run.started)
        ignored = (set(left_out) - asked) | retired
        own = compare(cells, [cell for cell in earlier.cells if request_key(cell) not in ignored])
        held, ids, missing = self.read().cells, {cell.id for cell in cells}, absent(own)
        others = [c for c in held if c.outcome and c.id not in ids and request_key(c) not in missing]
        theirs = {(request_key(cell), cell.gpu) for cell in others}
        rest = compare(others, [cell for cell in earlier.cells if (request_key(cell), cell.gpu) in theirs])
        self.set_baseline(Comparison(**{name: value + getattr(rest, name) for name, value in own}), held)
        return own

    def _retire(self, requests: set[str], accepted: str) -> None:
        """One that was taken up again after that baseline is still wanted."""
        held = self.read()
        cells = [cell for cell in held.cells if request_key(cell) in requests]
        gone = {c.id for c in cells if (held.run.unfinished.get(c.id) or c.finished or "") <= accepted}
        self.drop(lambda each: isinstance(each, Cell) and each.id in gone)

    def set_baseline(self, comparison: Comparison, cells: Sequence[Cell]) -> None:
        """`cells` are all that were compared."""
        self._contents.put_fact("baseline", keep(comparison, cells))

    def forget_baseline(self, rerun: set[str]) -> None:
        """If these are all the cells that it covers."""
        if (kept := self._contents.fact("baseline")) and rerun >= kept["stories"].keys():
            self._contents.put_fact("baseline", None)

    def drop(self, is_unwanted: Callable[[Cell | Finding | LayerTrace], bool]) -> int:
        """Returns how many cells and answers went. An upgrade or a trace goes with any of its cells."""
        with self._store.transaction():
            ids = {cell.id for cell in self._contents.cells() if is_unwanted(cell)}
            self._contents.remove(ids)
            self._put_upgrades([each for each in self._upgrades() if ids.isdisjoint(each.cell_ids)])
            traces = self._traces()
            self._put_traces(kept := [each for each in traces if not (each.cell in ids or is_unwanted(each))])
            return len(ids) + len(traces) - len(kept) + self._store.remove_findings(is_unwanted)

    def _catch_up(self) -> None:
        """Takes in a results.json that the store has not seen, as the next report will replace it."""
        path, contents = self.path / RESULTS, self._contents
        with self._store.transaction():
            seen, own = _digest(path), contents.fact("run") or {}
            if seen in (None, contents.fact("published")) or not is_report_file(path):
                return
            # A damaged one is written again from the store.
            if not own or _is_json(path):
                part, cases = read_results(path, mask_for(path)), contents.cases()
                if not part.run.unfinished and own.get("started") == part.run.started:
                    # The first release wrote it from this store, which knows the cells that are missing.
                    part.run.complete = True
                self.add(part)
                contents.put_cases({name: info for name, info in cases.items() if info.digest})
            contents.put_fact("published", seen)

    def _add_cells(self, held: Results, part: Results) -> None:
        old = {cell.id: cell for cell in held.cells}
        cells = old | {cell.id: cell for cell in part.cells if _replaces(cell, old.get(cell.id))}
        unfinished = still_unfinished([held, part])
        for cell in cells.values():
            if cell != old.get(cell.id) or (cell.id in held.run.unfinished and cell.id not in unfinished):
                self._contents.put(cell)
        for cell_id, since in unfinished.items():
            self._contents.expect(cell_id, since)
        self._contents.remove(held.run.unfinished.keys() - unfinished.keys() - cells.keys() - {UNKNOWN_CELLS})

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        """So that the files of two commands are not mixed, and the later report is of the later state."""
        with contextlib.ExitStack() as held:
            # Some network file systems cannot lock a folder.
            with contextlib.suppress(OSError):
                folder = os.open(self.path, os.O_RDONLY)
                held.callback(os.close, folder)
                fcntl.flock(folder, fcntl.LOCK_EX)
            yield


def write_report(results: Results, out: Path) -> None:
    """Each file is replaced whole. Logs are read from `out / cell.log`."""
    # Imported here, so that a run's first cells need not wait for them.
    from harness.report.exports import render_csv, render_junit, render_summary
    from harness.report.page import render_page

    # The data goes first: everything else can be made again from it.
    write_atomically(out / "results.json", results.model_dump_json(indent=1) + "\n")
    write_atomically(out / "junit.xml", render_junit(results))
    write_atomically(out / "summary.md", render_summary(results))
    write_atomically(out / "results.csv", render_csv(results.cells))
    write_atomically(out / "index.html", render_page(results, out))


def read_source(path: Path) -> Results:
    """An output folder or a results.json. After a kill, only a folder's store has its last cells."""
    if path.is_dir() and Store.exists(path):
        with contextlib.suppress(HarnessError), contextlib.closing(Store(path, in_memory=True)) as store:
            return ReportFolder(store).read()
    return read_results(path, mask_for(path))


def _replaces(cell: Cell, old: Cell | None) -> bool:
    if old is None or old.outcome is None:
        return True
    if Outcome.SKIPPED in (cell.outcome, old.outcome) and cell.outcome is not old.outcome:
        return cell.outcome is not None and old.outcome is Outcome.SKIPPED
    if Outcome.BROKEN in (cell.outcome, old.outcome) and (cell.failed or old.failed):
        # A machine that broke says nothing against a fault. It does replace a pass, which would be green.
        return cell.failed
    return cell.outcome is not None and (cell.finished or "") >= (old.finished or "")


def _latest(results: Results, case: str) -> str:
    records: list[Cell | Finding] = [*results.cells, *results.findings]
    return max((each.finished or "" for each in records if each.case == case), default="")


def _is_json(path: Path) -> bool:
    try:
        json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return True


def _digest(path: Path) -> str | None:
    with contextlib.suppress(OSError):
        return file_digest(path) if path.stat().st_size else None
    return None
