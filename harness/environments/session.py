"""The host's end of a worker: where one is started, how jobs go to it, and how it is kept between them."""

import abc
import contextlib
import json
import os
import queue
import shutil
import stat
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from concurrent import futures
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

import harness.worker
from harness.catalog.gpu import Gpu
from harness.environments.cache import remove_tree
from harness.formats.errors import BrokenError
from harness.formats.secrets import redact
from harness.formats.threads import in_background
from harness.worker.output import BoundedText

WORKER = Path(harness.worker.__file__).parent
MOST_WRITTEN_BYTES = 256 << 30
_START_SECONDS = 300
# The worker keeps the deadline itself. This much later, we take the worker to be lost.
_GRACE_SECONDS = 60
# Enough to start a container that was just created. Only one that has started ends with us.
_LAST_START_SECONDS = 1


@dataclass(frozen=True)
class Greeting:
    runtime: str
    versions: dict[str, str]
    packages: dict[str, str]
    glibc: str


@dataclass(frozen=True)
class Reply:
    events: list[dict[str, Any]]
    log: str
    signal: str | None
    stopped: str | None
    """Why the worker ended the job: deadline or memory."""
    ended: float
    peak_memory: int
    libraries: dict[str, str]
    is_kept: bool = False
    """The job's process waits for the next job."""


class Session(abc.ABC):
    """One running worker, to which jobs go one at a time."""

    greeting: Greeting

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lines: queue.Queue[bytes | None] = queue.Queue()
        self._noise = BoundedText(1 << 14)
        self._jobs = 0
        self.has_process = False
        """One waits for the next job."""
        self.earlier_jobs = 0
        """Those that it has run."""
        self._is_busy = False
        self._closing = threading.Lock()

    @property
    def is_idle(self) -> bool:
        return not (self._is_busy or self._closing.locked())

    def share(self, path: Path) -> str:
        """Makes a cached file or folder readable for the next job, and returns its path inside."""
        return str(path)

    @abc.abstractmethod
    def _send(self, data: bytes) -> None: ...

    @abc.abstractmethod
    def _stop(self) -> None: ...

    @abc.abstractmethod
    def _describe_end(self) -> str: ...

    def _inside(self, output_folder: Path) -> str:
        return str(output_folder)

    @contextlib.contextmanager
    def run(
        self, job: dict[str, Any], timeout: float, memory: int, *, keep: bool = False
    ) -> Iterator[tuple[Reply, Path]]:
        """Gives the reply and the folder that the job wrote to, which lasts until the block ends.

        With `keep`, its process stays for the next job, unless this one may have harmed it.
        """
        self._jobs += 1
        self._is_busy = True
        folder = self._folder / "out" / str(self._jobs)
        try:
            try:
                folder.mkdir(parents=True)
                folder.chmod(0o777)
                request = {"job": job, "folder": self._inside(folder), "timeout": timeout, "memory": memory}
                request["room"] = min(MOST_WRITTEN_BYTES, shutil.disk_usage(folder).free * 9 // 10)
                self._send(json.dumps(request | {"keep": keep}).encode() + b"\n")
            except OSError as error:
                raise self._lost(f"the job could not be handed to the worker: {error}") from None
            reply = Reply(**self._receive(timeout + _GRACE_SECONDS))
            self._is_busy = False
            self.has_process = reply.is_kept
            self.earlier_jobs = self.earlier_jobs + 1 if reply.is_kept else 0
            yield reply, folder
        finally:
            remove_tree(folder)

    def start_process(self, *, on_gpu: bool) -> None:
        """Takes the next job's steps as far as they need no model. That job must `keep` its process."""
        job = {"gpu": on_gpu, "plugins": [], "builds": []}
        self._ask({"job": job, "keep": True, "timeout": _GRACE_SECONDS // 2})

    def end_kept_process(self) -> None:
        """Returns when it is gone."""
        if self.has_process:
            self._ask({})

    def _ask(self, request: dict[str, Any]) -> None:
        self.has_process, self.earlier_jobs = False, 0
        with contextlib.suppress(OSError, WorkerError):  # the whole worker is gone
            self._send(json.dumps(request).encode() + b"\n")
            self.has_process = self._receive(_GRACE_SECONDS)["is_kept"]

    def close(self) -> None:
        if self._closing.acquire(blocking=False):
            self._stop()
            self.has_process = False
            remove_tree(self._folder)

    def _listen(self, chunks: Iterable[bytes]) -> None:
        """Reads the worker's replies from now on, and waits for its greeting."""

        def split_lines() -> None:
            line = bytearray()
            with contextlib.suppress(Exception):  # however the stream ends, the worker is gone
                for chunk in chunks:
                    line += chunk
                    if chunk.endswith(b"\n"):
                        self._lines.put(bytes(line))
                        line.clear()
            self._lines.put(None)

        threading.Thread(target=split_lines, daemon=True).start()
        greeting = self._receive(_START_SECONDS)
        if "error" in greeting:
            raise self._lost(f"the runtime could not be loaded: {greeting['error']}")
        self.greeting = Greeting(**greeting)

    def _receive(self, seconds: float) -> dict[str, Any]:
        try:
            line = self._lines.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except queue.Empty:
            raise self._lost(f"the worker did not answer within {seconds:.0f} s") from None
        if line is None:
            raise self._lost(self._describe_end())
        try:
            # Anything before the last line was printed while Python started, as by a sitecustomize.
            message: dict[str, Any] = json.loads(line.splitlines()[-1])
        except ValueError:
            self._noise.add(line)
            return self._receive(seconds)
        return message

    def _lost(self, problem: str) -> "WorkerError":
        self.close()
        return WorkerError(redact(problem), redact(str(self._noise)), self.earlier_jobs)


class WorkerError(BrokenError):
    """A broken step that has a log of its own."""

    def __init__(self, message: str, log: str, earlier_jobs: int = 0) -> None:
        super().__init__(message)
        self.log, self.earlier_jobs = log, earlier_jobs


def open_output(folder: Path, name: str) -> IO[bytes]:
    """Opens a file that a job wrote, refusing a link to a file of the host or a pipe that would block."""
    with BrokenError.on_os_error(f"the worker's output {name} cannot be read"):
        descriptor = os.open(folder / os.path.basename(name), os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise BrokenError(f"the worker's output {name} is not a regular file")
    return os.fdopen(descriptor, "rb")


class Place(Protocol):
    """An environment that has been made: a container's image, a virtual environment or a Python."""

    @property
    def identity(self) -> str | None:
        """The image's digest or the resolved packages. None where the contents can change unseen."""

    def start(self, runtime: str, gpu: Gpu | None, case: Mapping[str, str] | None = None) -> Session:
        """Starts a worker. `runtime` is a Runtime, `command`, or several with commas between, of which
        the first that is installed is used.

        `case` has the variables of the case that it will run.
        """

    def shell(self, folder: Path, gpu: Gpu | None, command: list[str], case: Mapping[str, str]) -> int:
        """Runs a command, or else a shell, on the user's terminal, in `folder`."""


class SessionPool:
    """Keeps a few workers alive between jobs."""

    def __init__(self, most_idle: int) -> None:
        self._most_idle = most_idle
        self._idle: list[tuple[Hashable, Session]] = []
        self._open: set[Session] = set()
        self._starting = 0
        self._lock = threading.Condition()
        self._is_closed = False

    @contextlib.contextmanager
    def borrow(self, key: Hashable, start: Callable[[], Session]) -> Iterator[Session]:
        session = self._take(key) or self._start(start)
        try:
            self._refuse_if_closed()
            yield session
        finally:
            self._give_back(key, session)

    def close(self) -> None:
        """Ends every worker, busy or not."""
        with self._lock:
            self._is_closed = True
            self._lock.wait_for(lambda: not self._starting, _LAST_START_SECONDS)
            closing = [in_background(session.close) for session in self._open]
        futures.wait(closing)

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise BrokenError("the run has stopped")

    def _start(self, start: Callable[[], Session]) -> Session:
        with self._lock:
            self._refuse_if_closed()
            self._starting += 1
        try:
            session = start()
            with self._lock:
                self._open.add(session)
            return session
        finally:
            with self._lock:
                self._starting -= 1
                self._lock.notify_all()

    def _take(self, key: Hashable) -> Session | None:
        with self._lock:
            places = [place for place, (held, _) in enumerate(self._idle) if held == key]
            # The one that was used last may have kept its process.
            return self._idle.pop(places[-1])[1] if places else None

    def _give_back(self, key: Hashable, session: Session) -> None:
        surplus: Session | None = session
        with self._lock:
            if session.is_idle and not self._is_closed:
                self._idle.append((key, session))
                surplus = self._idle.pop(0)[1] if len(self._idle) > self._most_idle else None
        if surplus:
            surplus.close()
            with self._lock:
                self._open.discard(surplus)
