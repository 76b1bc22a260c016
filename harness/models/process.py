"""Calls a function in a child process, with a deadline, and keeps what it made."""

import copy
import json
import os
import re
import sys
import threading
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import harness
from harness.environments.session import Reply, SessionPool
from harness.environments.variables import host_variables, with_case, worker_variables
from harness.environments.venv import ProcessSession
from harness.formats.errors import BrokenError, HarnessError, InputError
from harness.formats.files import digest, source_digest
from harness.formats.secrets import redact
from harness.formats.values import format_size
from harness.models.staged_files import Staging
from harness.worker.libraries import installed_packages

LONGEST_STEP_SECONDS = 1800
# Appended, so that it finds this very package without hiding the standard library behind site-packages.
_START = "import sys; sys.path.append(sys.argv[1]); from harness.models.child import server; server.main()"
ARGUMENTS = ["-P", "-c", _START, str(Path(harness.__file__).parent.parent)]
"""Those that make the host's Python such a child."""
# As C++, ONNX Runtime and the C library say it.
_NO_MEMORY = re.compile("bad_alloc|Failed to allocate memory|Cannot allocate memory")


class CallError(HarnessError):
    """The function raised, crashed or passed its deadline."""

    def __init__(self, message: str, raised: bool) -> None:
        super().__init__(message)
        self.raised = raised


class ChildProcess:
    """A `function` is `module:name`. Arguments and results travel as JSON, in which paths are text."""

    def __init__(self, staging: Staging, memory: int, size: int) -> None:
        self.memory = memory
        self._staging = staging
        self._slots = threading.Semaphore(size)
        self._pool = SessionPool(size)

    def call(
        self, function: str, timeout: float = LONGEST_STEP_SECONDS, env: Mapping[str, str] = {}, **values: Any
    ) -> Any:
        """`env` has a case's variables, for its own script."""
        with (
            self._slots,
            self._pool.borrow(frozenset(env.items()), lambda: self._start(env)) as session,
            session.run(write_call(function, values, self.memory), timeout, self.memory) as (reply, _),
        ):
            return read_reply(reply, timeout, self.memory)

    def fill(self, function: str, **values: Any) -> tuple[Any, Path]:
        """Gives the function a `folder` in the cache, once for these values. Paths must be staged ones."""
        return self.remember(function, values, lambda folder: self.call(function, folder=folder, **values))

    def read(self, function: str, path: Path, content: str = "", known: Any = None, **values: Any) -> Any:
        """What the function says of a file, asked once for each `content`, by default the file's digest.

        `known` is the word of the step that wrote the file, which saves opening it in a new process.
        """

        def ask(_: Path) -> Any:
            return self.call(function, path=path, **values) if known is None else known

        return self.remember(function, (content or self._staging.content(path), values), ask)[0]

    def remember(self, function: str, key: object, make: Callable[[Path], Any]) -> tuple[Any, Path]:
        """As `Staging.remember`, for as long as the function and its libraries stay the same."""
        return self._staging.remember(function.partition(":")[2], (key, _tools()), make)

    def pinned(self) -> "ChildProcess":
        """The same processes. What they make goes where it would now, whatever block ends or begins."""
        pinned = copy.copy(self)
        pinned._staging = copy.copy(self._staging)
        return pinned

    def close(self) -> None:
        self._pool.close()

    def _start(self, env: Mapping[str, str]) -> ProcessSession:
        variables = with_case(host_variables() | worker_variables("models", None), env)
        return ProcessSession([sys.executable, *ARGUMENTS], variables, self._staging.cache)


@cache
def _tools() -> str:
    packages = installed_packages()
    return digest(source_digest("models"), [packages.get(name) for name in ("numpy", "onnx", "onnxruntime")])


def write_call(function: str, values: Mapping[str, Any], memory: int) -> dict[str, Any]:
    return {"function": function, "values": json.dumps(values, default=os.fspath), "memory": memory}


def read_reply(reply: Reply, timeout: float, memory: int) -> Any:
    """What the function returned."""
    events = {event["event"]: event for event in reply.events}
    if "returned" in events:
        return events["returned"]["value"]
    if "bad_input" in events:
        raise InputError(redact(events["bad_input"]["message"]), events["bad_input"]["hint"])
    message = redact((events.get("broken") or events.get("failed") or {}).get("message", ""))
    if reply.stopped == "memory" or "no_memory" in events or _NO_MEMORY.search(message):
        lack = f"preparing the model needs more memory than {format_size(memory)}; --memory raises the limit"
        # A runtime's refusal to allocate may be one node's doing, but it is no lasting fact about the model.
        raise CallError(lack, raised=False) if "failed" in events else BrokenError(lack)
    if "broken" in events or (reply.signal == "SIGKILL" and not reply.stopped):
        raise BrokenError(f"preparing the model failed: {message or 'it was killed, probably for memory'}")
    if "failed" in events:
        raise CallError(message, raised=True)
    if not reply.stopped:
        raise CallError(f"it ended with {reply.signal or 'exit()'}", raised=False)
    remedy = "" if timeout == LONGEST_STEP_SECONDS else "; the case's `timeout` raises the limit"
    raise CallError(f"no result within {timeout:g} s{remedy}", raised=False)
