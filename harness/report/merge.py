"""Join the results of shards and of other machines into one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

from harness.formats.identity import (
    UNKNOWN_CELLS,
    cell_id,
    latest_traces,
    latest_upgrades,
    name_cases,
    question,
    request_key,
)
from harness.formats.outcomes import Outcome
from harness.formats.results import (
    CaseComparison,
    CaseInfo,
    Cell,
    CellChange,
    Comparison,
    Finding,
    PastResult,
    Results,
    Run,
)
from harness.report.stacks import place_name, was_tested
from harness.store.database import HISTORY_LENGTH
from harness.verdict.transitions import direction

Named = TypeVar("Named", Cell, Finding, CellChange)


def merge(parts: Sequence[Results]) -> Results:
    """The baseline comparisons of several parts are dropped, since each covered only its own."""
    cases: dict[str, CaseInfo] = {}
    renamed = []
    for part in parts:
        # Two machines may well keep different models at one path, so only content counts.
        renamed.append(under_names(part, name_cases(part.run.cases, cases, by_place=False)))
        for name, info in renamed[-1].run.cases.items():
            if info.digest or name not in cases:
                # The other place is as seen from the part's own folder.
                cases[name] = info.replace(place=info.place[:1])
    if len(parts) == 1:
        return renamed[0].replace(run=renamed[0].run.replace(cases=cases))
    unfinished = still_unfinished(renamed)
    findings = sorted((each for part in renamed for each in part.findings), key=lambda each: each.finished)
    started, strict = min(part.run.started for part in parts), any(part.run.strict for part in parts)
    return Results(
        run=Run(started=started, complete=not unfinished, unfinished=unfinished, strict=strict, cases=cases),
        cells=_cells([cell for part in renamed for cell in part.cells]),
        findings=list({question(finding): finding for finding in findings}.values()),
        upgrades=latest_upgrades(each for part in renamed for each in part.upgrades),
        traces=latest_traces(each for part in renamed for each in part.traces),
        history=join_histories([part.history for part in renamed]),
    )


def under_names(results: Results, names: Mapping[str, str]) -> Results:
    """With these cases renamed, and the ids that follow from that."""
    names = {old: new for old, new in names.items() if old != new}
    if not names:
        return results
    cells = [cell for cell in results.all_cells() if cell.case in names]
    ids = {cell.id: cell_id(names[cell.case], cell.variant, cell.environment, cell.gpu) for cell in cells}

    def rename(record: Named) -> Named:
        update: dict[str, object] = {"case": names.get(record.case, record.case)}
        if isinstance(record, Finding):
            update["probes"] = [rename(probe) for probe in record.probes]
        elif record.id in ids:
            update["id"] = ids[record.id]
        return record.model_copy(update=update)

    def rename_pair(each: CaseComparison) -> CaseComparison:
        old, new = (ids.get(cell, cell) for cell in (each.old_cell, each.new_cell))
        return each.replace(case=names.get(each.case, each.case), old_cell=old, new_cell=new)

    run, baseline = results.run, results.baseline
    if baseline:
        lists = {name: list(map(rename, changes)) for name, changes in baseline.changes().items()}
        known, later = ([ids.get(i, i) for i in each] for each in (baseline.known, baseline.not_compared))
        baseline = Comparison(**lists, known=known, not_compared=later)
    cases = {names.get(name, name): info for name, info in run.cases.items()}
    unfinished = {ids.get(key, key): since for key, since in run.unfinished.items()}
    return Results(
        run=run.replace(cases=cases, unfinished=unfinished),
        cells=list(map(rename, results.cells)),
        findings=list(map(rename, results.findings)),
        upgrades=[
            each.replace(comparisons=list(map(rename_pair, each.comparisons))) for each in results.upgrades
        ],
        traces=[
            each.replace(case=names.get(each.case, each.case), cell=ids.get(each.cell or "", each.cell))
            for each in results.traces
        ],
        history={ids.get(key, key): runs for key, runs in results.history.items()},
        baseline=baseline,
    )


def still_unfinished(parts: Sequence[Results]) -> dict[str, str]:
    """The cells that a part was to run, and that no part has run since."""
    due: dict[str, str] = {}
    for part in parts:
        own = part.run.unfinished or ({} if part.run.complete else {UNKNOWN_CELLS: part.run.started})
        due |= {key: max(since, due.get(key, "")) for key, since in own.items()}
    for part in parts:
        for cell in part.cells:
            if cell.id in due and cell.id not in part.run.unfinished and cell.outcome:
                # Times are in seconds, so the start of its run decides a tie.
                since, finished = due[cell.id], cell.finished or ""
                if finished > since or (finished == since and part.run.started >= since):
                    del due[cell.id]
    return due


def without_stand_ins(cells: list[Cell], unfinished: dict[str, str]) -> tuple[list[Cell], dict[str, str]]:
    """A cell that had no GPU and did not run gives way once it has run on one."""
    tested: dict[str, str] = {}
    for cell in (each for each in cells if each.gpu and was_tested(each)):
        tested[request_key(cell)] = max(cell.finished or "", tested.get(request_key(cell), ""))
    idle = (cell for cell in cells if not cell.gpu and cell.outcome in (None, Outcome.SKIPPED))
    asked = [(cell.id, request_key(cell), unfinished.get(cell.id) or cell.finished or "") for cell in idle]
    gone = {key for key, request, when in asked if request in tested and tested[request] >= when}
    still_due = {key: since for key, since in unfinished.items() if key not in gone}
    return [cell for cell in cells if cell.id not in gone], still_due


def join_histories(histories: Sequence[Mapping[str, list[PastResult]]]) -> dict[str, list[PastResult]]:
    """A result that is in several counts once."""
    joined: dict[str, list[PastResult]] = {}
    for history in histories:
        for key, runs in history.items():
            if key not in joined:
                joined[key] = list(runs)
                continue
            seen = Counter((past.finished, past.outcome) for past in joined[key])
            for past in runs:
                seen[past.finished, past.outcome] -= 1
                joined[key] += [past] if seen[past.finished, past.outcome] < 0 else []
            joined[key] = sorted(joined[key], key=lambda past: past.finished or "")[-HISTORY_LENGTH:]
    return joined


def _cells(cells: list[Cell]) -> list[Cell]:
    kept: dict[str, Cell] = {}
    for cell in cells:
        kept[cell.id] = _choose(kept[cell.id], cell) if cell.id in kept else cell
    # What one machine skipped for want of a GPU, another may have run.
    tested = {request_key(cell) for cell in cells if was_tested(cell)}
    skipped = [cell for cell in kept.values() if not cell.gpu and cell.outcome is Outcome.SKIPPED]
    gone = {cell.id for cell in skipped if request_key(cell) in tested}
    return [cell for cell in kept.values() if cell.id not in gone]


def _choose(*rivals: Cell) -> Cell:
    """The later of two results that ran, with a note if the earlier one disagrees."""
    dropped, chosen = sorted(rivals, key=lambda cell: (was_tested(cell), cell.finished or "", cell.failed))
    if not was_tested(dropped) or direction(dropped, chosen) is None:
        return chosen
    note = f"Another of the merged runs gave {dropped.outcome} with {place_name(dropped)}. {dropped.message}"
    return chosen.replace(notes=[*chosen.notes, *dropped.notes, note.strip()])
