"""Keeps runs, cells and findings in SQLite, and logs in files beside it."""

import contextlib
import itertools
import json
import re
import sqlite3
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from harness.formats.errors import BrokenError, InputError
from harness.formats.files import write_atomically
from harness.formats.identity import question
from harness.formats.out_folder import LOGS, STORE, is_store
from harness.formats.outcomes import FAILURES
from harness.formats.privacy import Mask
from harness.formats.results import CaseInfo, Cell, Finding, PastResult, Run
from harness.formats.runtimes import RUNTIMES, Runtime
from harness.verdict.judge import sign

HISTORY_LENGTH = 30
# To change the store's format, add a file; never edit one that has been released.
_SCRIPTS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
# As statements, since `executescript` would commit the transaction that guards them.
MIGRATIONS = [script.read_text(encoding="utf-8").split(";\n") for script in _SCRIPTS]


class Store:
    """Safe to share between threads, and between processes on one machine."""

    def __init__(self, folder: Path, *, in_memory: bool = False) -> None:
        """`in_memory` works on a copy, so that the folder may be read-only and is left as it is."""
        self.folder = folder
        self._lock = threading.RLock()
        self._mask = Mask()
        self.contents = Contents(self._query, self._mask)
        path = folder / STORE
        try:
            if not in_memory:
                folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                ":memory:" if in_memory else path, timeout=120, check_same_thread=False, isolation_level=None
            )
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot keep results in {folder}: {error}", "Choose another --out.") from None
        try:
            with self._errors():
                if in_memory and path.is_file():
                    _copy(path, self._database)
                migrate(self._database, path)
                # Refused while another process does the same, which serves us as well.
                with contextlib.suppress(sqlite3.OperationalError):
                    self._database.execute("PRAGMA journal_mode = WAL")
                self._database.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            self.close()
            raise

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / STORE).is_file()

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block or none of it, with no other writer in between. Blocks may nest."""
        with self._lock:
            if self._database.in_transaction:
                yield
                return
            with self._errors(), self._database:
                self._database.execute("BEGIN IMMEDIATE")
                yield

    def start_run(self, run: Run, plan: list[str]) -> int:
        """`plan` lists the ids of its cells."""
        run = self._mask.record(run)
        with self._lock:
            self._query("INSERT INTO runs (plan, body) VALUES (?, ?)", " ".join(plan), run.model_dump_json())
            return int(self._query("SELECT last_insert_rowid()")[0][0])

    def update_run(self, number: int, run: Run) -> None:
        self._query("UPDATE runs SET body = ? WHERE id = ?", self._mask.record(run).model_dump_json(), number)

    def last_run(self, plan: list[str]) -> int | None:
        number: int | None = self._query("SELECT max(id) FROM runs WHERE plan = ?", " ".join(plan))[0][0]
        return number

    def add(
        self,
        cell: Cell,
        log: str,
        *,
        reuse_key: str | None = None,
        run: int | None = None,
        position: int | None = None,
        inputs: str | None = None,
    ) -> Cell:
        """Returns the cell with the path of its log. A search's cells belong to no run."""
        if log:
            name = re.sub(r"[^A-Za-z0-9.]+", "-", self._mask.text(cell.case))[-60:].strip("-.")
            cell = cell.replace(log=f"{LOGS}/{name}-{uuid.uuid4().hex[:12]}.log")
            with self._errors():
                write_atomically(self.folder / str(cell.log), self._mask.text(log))
        # The store travels with the report, so it holds nothing more private than that does.
        kept = self._mask.record(cell)
        is_reusable = cell.is_settled and (kept is cell or _is_judged_alike(cell, kept))
        past = PastResult(
            finished=cell.finished,
            outcome=cell.outcome,
            version=cell.versions.get(Runtime(cell.runtime).package) if cell.runtime in RUNTIMES else None,
            latency_ms=cell.first_latency_ms,
        )
        with self.transaction():
            self._query(
                "INSERT OR REPLACE INTO cells (run, position, cell, inputs, reuse_key, outcome, past, body)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *(run, position, cell.id, inputs, reuse_key if is_reusable else None),
                *(cell.outcome, past.model_dump_json(), kept.model_dump_json()),
            )
            if run is not None:
                self.contents.put(kept, inputs if cell.is_settled else None)
        return cell

    def find(self, reuse_key: str) -> Cell | None:
        return next(iter(self._cells("WHERE reuse_key = ? ORDER BY id DESC LIMIT 1", reuse_key)), None)

    def failures(self) -> list[Cell]:
        """The newest failure of every cell that has had one."""
        marks = ", ".join("?" * len(FAILURES))
        newest = f"SELECT max(id) FROM cells WHERE outcome IN ({marks}) GROUP BY cell"
        return self._cells(f"WHERE id IN ({newest})", *FAILURES)

    def add_finding(self, finding: Finding, *, is_new: bool = True) -> Finding:
        """Returns it as stored. A new one is about its case as that is now."""
        finding = self._mask.record(finding)
        if is_new and (info := self.contents.cases().get(finding.case)):
            finding = finding.replace(case_digest=info.digest)
        body = finding.model_dump_json()
        self._query("INSERT INTO findings (question, body) VALUES (?, ?)", question(finding), body)
        return finding

    def findings(self) -> list[Finding]:
        """The newest answer to each question."""
        # The first format's `question` left out the environment, so it is worked out again.
        newest = {question(finding): finding for finding in self._all_findings().values()}
        return list(map(sign_finding, newest.values()))

    def remove_findings(self, is_unwanted: Callable[[Finding], bool]) -> int:
        numbers = [number for number, finding in self._all_findings().items() if is_unwanted(finding)]
        for number in numbers:
            self._query("DELETE FROM findings WHERE id = ?", number)
        return len(numbers)

    def history(self) -> dict[str, list[PastResult]]:
        """Of each cell that a run had, oldest first."""
        history: dict[str, list[PastResult]] = {}
        for cell, past in self._query(
            "SELECT cell, past FROM (SELECT cell, past, id,"
            "   row_number() OVER (PARTITION BY cell ORDER BY id DESC) AS age FROM cells WHERE run NOT NULL)"
            " WHERE age <= ? ORDER BY id",
            HISTORY_LENGTH,
        ):
            history.setdefault(cell, []).append(PastResult.model_validate_json(past))
        return history

    def _all_findings(self) -> dict[int, Finding]:
        rows = self._query("SELECT id, body FROM findings ORDER BY id")
        with self._errors():
            return {number: self._mask.record(Finding.model_validate_json(body)) for number, body in rows}

    def _cells(self, condition: str, *values: object) -> list[Cell]:
        rows = self._query(f"SELECT body FROM cells {condition}", *values)
        with self._errors():
            return [sign(Cell.model_validate_json(body)) for (body,) in rows]

    def _query(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._errors():
            return self._database.execute(statement, values).fetchall()

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            hint = "Finished cells are kept. Free some space, then run again with --resume."
            raise BrokenError(f"cannot write results to {self.folder}: {error}", hint) from None
        except (sqlite3.DatabaseError, ValidationError) as error:
            hint = "Move it away, or use another --out."
            raise InputError(f"{self.folder / STORE} cannot be read: {error}", hint) from None


def _copy(path: Path, target: sqlite3.Connection) -> None:
    """SQLite makes files beside a store even to read it, unless it is told that nobody writes."""

    def copy(mode: str) -> None:
        with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as source:
            source.backup(target)

    if path.with_name(f"{path.name}-wal").exists():
        with contextlib.suppress(sqlite3.OperationalError):
            return copy("mode=ro")
    return copy("immutable=1")


def _is_judged_alike(cell: Cell, masked: Cell) -> bool:
    """Whether a search may take the masked cell for the real one."""
    was_matched = cell.failed and (cell.reproduced or cell.expected) and masked.message != cell.message
    return not was_matched and sign(masked).signature == cell.signature


def sign_finding(finding: Finding) -> Finding:
    """Judges its probes again, and keeps its target pointing at the same ones."""
    probes = [sign(probe) for probe in finding.probes]
    target = finding.target
    for old, new in zip(finding.probes, probes, strict=True):
        if finding.target and old.signature and old.signature == finding.target.signature:
            target = finding.target.replace(signature=new.signature, kind=new.kind)
    return finding.replace(probes=probes, target=target)


@dataclass
class Contents:
    """What the folder's report holds: each cell's latest result, its cases, and the cells still to run."""

    _query: Callable[..., list[Any]]
    _mask: Mask

    def cells(self) -> list[Cell]:
        """In the order in which they were first planned. One that has never run has no outcome."""
        rows = self._query("SELECT body FROM report_cells WHERE body IS NOT NULL ORDER BY place")
        return [sign(self._mask.record(Cell.model_validate_json(body))) for (body,) in rows]

    def unfinished(self) -> dict[str, str]:
        """By id, since when."""
        return dict(self._query("SELECT cell, due FROM report_cells WHERE due IS NOT NULL ORDER BY place"))

    def inputs(self) -> dict[str, str]:
        """By id, what each cell that ran and is not due again was run on."""
        rows = self._query("SELECT cell, inputs FROM report_cells WHERE due IS NULL AND inputs NOT NULL")
        return dict(rows)

    def ids(self) -> set[str]:
        return {cell for (cell,) in self._query("SELECT cell FROM report_cells")}

    def put(self, cell: Cell, inputs: str | None = None) -> None:
        self._query(
            "INSERT INTO report_cells (cell, inputs, body) VALUES (?, ?, ?) ON CONFLICT (cell)"
            " DO UPDATE SET inputs = excluded.inputs, body = excluded.body, due = NULL",
            *(cell.id, inputs, cell.model_dump_json()),
        )

    def expect(self, cell_id: str, since: str, blank: Cell | None = None) -> None:
        """An earlier result stays until the new one comes."""
        self._query(
            "INSERT INTO report_cells (cell, due, body) VALUES (?, ?, ?) ON CONFLICT (cell)"
            " DO UPDATE SET due = excluded.due, body = coalesce(body, excluded.body)",
            *(cell_id, since, blank and self._mask.record(blank).model_dump_json()),
        )

    def remove(self, ids: Iterable[str]) -> None:
        for cell_id in ids:
            self._query("DELETE FROM report_cells WHERE cell = ?", cell_id)

    def cases(self) -> dict[str, CaseInfo]:
        stored = self.fact("cases") or {}
        return self._mask.record({name: CaseInfo.model_validate(info) for name, info in stored.items()})

    def put_cases(self, cases: Mapping[str, CaseInfo]) -> None:
        self.put_fact("cases", {name: info.model_dump() for name, info in {**self.cases(), **cases}.items()})

    def fact(self, name: str) -> Any:
        rows = self._query("SELECT body FROM report_facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def put_fact(self, name: str, value: object) -> None:
        self._query("INSERT OR REPLACE INTO report_facts VALUES (?, ?)", name, json.dumps(value))


def migrate(database: sqlite3.Connection, path: Path) -> None:
    if _check_version(database, path) == len(MIGRATIONS):
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Asked again under the lock, as another process may have just done the work.
        for statement in itertools.chain(*MIGRATIONS[_check_version(database, path) :]):
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _check_version(database: sqlite3.Connection, path: Path) -> int:
    # One statement, so that both are of one moment.
    version, tables = database.execute(
        "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    ).fetchone()
    if tables and not is_store(database):
        hint = "Choose another --out. The file was not changed."
        raise InputError(f"{path} was not written by the harness", hint)
    if version > len(MIGRATIONS):
        raise InputError(
            f"{path} has format {version}, from a newer trt-harness; this one reads up to {len(MIGRATIONS)}",
            "Upgrade trt-harness, or use another --out. The store was not changed.",
        )
    return int(version)
