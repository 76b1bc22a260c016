"""One cell at a time on each GPU, among all harness processes of a machine."""

import contextlib
import fcntl
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from harness.catalog.gpu import Gpu
from harness.environments.session import Session
from harness.formats.threads import in_background

# Not the user's temporary or cache folder: two users, or two CI jobs, must meet at the same lock.
_LOCKS = Path("/tmp")
_TICK, _MOST_IDLE_SECONDS = 0.2, 60


@contextlib.contextmanager
def exclusive(gpu: Gpu) -> Iterator[None]:
    """Waits until no other cell, in any harness process, has this GPU."""
    with _open(gpu, "lock") as lock:
        with _open(gpu, "next") as place_in_line:
            fcntl.flock(place_in_line, fcntl.LOCK_EX)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def is_awaited(gpu: Gpu) -> bool:
    with _open(gpu, "next") as place_in_line, contextlib.suppress(BlockingIOError):
        fcntl.flock(place_in_line, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return False
    return True


def _open(gpu: Gpu, suffix: str) -> IO[str]:
    """For reading, which is enough for flock: the file may be another user's."""
    # Before driver 470, a MIG device's UUID has slashes.
    path = _LOCKS / f"trt-harness-{gpu.uuid.replace('/', '-')}.{suffix}"
    with contextlib.suppress(FileExistsError):
        path.touch(exist_ok=False)
        path.chmod(0o444)
    return path.open()


class Tenancy:
    """This process's hold on a GPU. A kept process has memory there, so the hold lasts as long as it does."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._turn = threading.Lock()
        self._held = contextlib.ExitStack()
        self._tenant: Session | None = None
        self._turns = 0

    @contextlib.contextmanager
    def turn(self, worker: Session, *, may_follow: bool) -> Iterator[None]:
        """For one job. Only with `may_follow` can the worker still have a kept process in the block."""
        with self._turn:
            self._turns += 1
            if not (may_follow and self._tenant is worker) or is_awaited(self._gpu):
                self._leave()
                self._held.enter_context(exclusive(self._gpu))
                self._tenant = worker
            try:
                yield
            finally:
                if worker.has_process:
                    in_background(self._leave_when_due, self._turns)
                else:
                    self._leave()

    def close(self) -> None:
        """Call it when the workers have ended."""
        if self._turn.acquire(blocking=False):  # else a turn is on, and leaves as it ends
            self._leave()
            self._turn.release()

    def _leave_when_due(self, turn: int) -> None:
        deadline = time.monotonic() + _MOST_IDLE_SECONDS
        while True:
            time.sleep(_TICK)
            with self._turn:
                if self._turns != turn or self._tenant is None:
                    return
                if time.monotonic() > deadline or is_awaited(self._gpu):
                    self._leave()

    def _leave(self) -> None:
        if self._tenant:
            self._tenant.end_kept_process()
        self._tenant = None
        self._held.close()
