"""Records a run in the folder's report: each cell, with what it was run on."""

from collections.abc import Sequence

from harness.formats.files import digest
from harness.formats.identity import UNKNOWN_CELLS
from harness.formats.privacy import Mask
from harness.formats.results import CaseInfo, Cell, Run
from harness.formats.variants import Case, Variant
from harness.models.prepare import Preparer
from harness.runner.cell import Attempt
from harness.runner.plan import Pace, Task
from harness.store.database import Store
from harness.verdict.judge import is_independent

_JUDGED_BY = {"command", "reference", "tolerance", "timeout", "build_only"}


class MatrixRun:
    """Making one marks its cells as unfinished in the folder's report, until each has been added."""

    def __init__(
        self, store: Store, preparer: Preparer, tasks: Sequence[Task], run: Run, repeat: int, resume: bool
    ) -> None:
        self.run = run.replace(complete=False, cases=describe_cases(tasks))
        self._store, self._preparer, self._repeat = store, preparer, repeat
        self._positions = {task: position for position, task in enumerate(tasks)}
        plan, done = [task.cell.id for task in tasks], store.contents.inputs() if resume else {}
        self.left = [t for t in tasks if t.cell.id not in done or not self._is_current(t, done[t.cell.id])]
        """Those that have no result yet, or whose case or environment has changed since."""
        with store.transaction():
            self._number = (store.last_run(plan) if resume else None) or store.start_run(self.run, plan)
            has_others = bool(store.contents.ids() - {*plan, UNKNOWN_CELLS})
            if not has_others:
                store.contents.remove([UNKNOWN_CELLS])
            # A part that is run again does not lift --strict from the rest.
            was_strict = has_others and bool((store.contents.fact("run") or {}).get("strict"))
            self._is_strict = run.strict or was_strict
            self._save()
            for task in self.left:
                blank = task.cell.replace(outcome=None, stage=None, kind=None, message="")
                store.contents.expect(task.cell.id, run.started, blank)

    def add(self, task: Task, attempt: Attempt) -> Cell:
        inputs = self._inputs(task)
        return self._store.add(
            attempt.cell.replace(case_digest=_info(task.variant.case).digest),
            attempt.log,
            reuse_key=reuse_key(task.variant, attempt.environment_key, self._preparer),
            run=self._number,
            position=self._positions[task],
            inputs=inputs if is_independent(attempt.cell) else _shared(inputs),
        )

    def complete(self, seconds: float, gpu_seconds: float) -> None:
        gpus = {gpu for task in self.left if not task.cell.outcome for gpu in task.gpus}
        share = round(gpu_seconds / (seconds * len(gpus)), 3) if gpus else None
        self.run.complete, self.run.seconds, self.run.gpu_busy_share = True, round(seconds, 2), share
        self._save()

    def _save(self) -> None:
        self._store.update_run(self._number, self.run)
        header = Mask().record(self.run).model_dump(exclude={"cases"}) | {"strict": self._is_strict}
        self._store.contents.put_fact("run", header)

    def _is_current(self, task: Task, stored: str | None) -> bool:
        """A pass after other cells does not stand for a task that must have a process of its own."""
        inputs = self._inputs(task)
        return stored == inputs or (task.pace is Pace.SHARED and stored == _shared(inputs))

    def _inputs(self, task: Task) -> str | None:
        """--resume keeps a result for as long as this stays the same."""
        if task.cell.outcome:
            return None
        case, cell = task.variant.case, task.cell
        expectations = case.spec.model_dump(include={"expect", "reported"})
        variant = _variant_key(task.variant, self._preparer)
        return digest(variant, cell.resolved, cell.isolation, expectations, _info(case).digest, self._repeat)


def _shared(inputs: str | None) -> str | None:
    """Those of a result that followed other cells in its process."""
    return inputs and digest(inputs, "shared")


def reuse_key(variant: Variant, environment_key: str | None, preparer: Preparer) -> str | None:
    """A search takes a stored result with this key in place of a new one."""
    return environment_key and digest(_variant_key(variant, preparer), environment_key)


def _variant_key(variant: Variant, preparer: Preparer) -> str:
    """Changes with anything in the case that could change its result."""
    judged_by = variant.case.spec.model_dump(include=_JUDGED_BY)
    if variables := variant.case.variables:
        judged_by["env"] = preparer.staging.cache.private_digest(variables)
    settings = (variant.precision, variant.quantization, variant.options.model_dump())
    return digest(preparer.material(variant).key, judged_by, settings)


def describe_cases(tasks: Sequence[Task]) -> dict[str, CaseInfo]:
    return {task.variant.case.name: _info(task.variant.case) for task in tasks}


def _info(case: Case) -> CaseInfo:
    return case.info or CaseInfo(title=case.spec.title, source=case.spec.source, reported=case.spec.reported)
