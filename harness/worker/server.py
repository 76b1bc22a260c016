"""Imports a runtime once, then forks a process for each job, unless the last job's was kept.

Requests and replies are JSON lines on standard input and output. When standard input closes, because the
host has finished or died, the server ends its job and exits. It never uses the runtime itself: a fork
after CUDA has started, or after a session has threads, is not safe.
"""

import contextlib
import faulthandler
import json
import os
import select
import shutil
import sys
import traceback
from typing import Callable, Optional, Set, Tuple

from . import processes
from .events import Handler, Json
from .job_process import JobProcess
from .supervisor import Supervisor, is_abandoned

_TEMPORARY = ("/tmp", "/dev/shm")


def serve(load: Callable[[], Tuple[Json, Handler]]) -> None:
    replies = os.fdopen(os.dup(1), "w")
    # Whatever the runtime prints must stay out of the replies.
    os.dup2(2, 1)

    def reply(message: Json) -> None:
        replies.write(json.dumps(message) + "\n")
        replies.flush()

    faulthandler.enable()
    processes.adopt_orphans()
    try:
        greeting, handle = load()
    except Exception as error:
        traceback.print_exc()
        reply({"error": f"{type(error).__name__}: {error}"})
        return
    reply(greeting)
    own = _temporary_files()
    kept: Optional[JobProcess] = None
    for line in iter(_next_request, b""):
        request = json.loads(line.decode())
        result: Json = {"is_kept": False}
        process = kept
        # A request with no job only ends the process that was kept.
        if request:
            process = kept or JobProcess(handle, replies.fileno())
            if "folder" in request:
                result = Supervisor(process).run(request)
            else:
                process.start_ahead(request)
                result["is_kept"] = True
        kept = process if result["is_kept"] else None
        if process and not kept:
            process.close()
        reply(result)
        for path in () if kept else _temporary_files() - own:
            shutil.rmtree(path, ignore_errors=True)
            with contextlib.suppress(OSError):
                os.unlink(path)
    processes.reap_descendants()
    os._exit(0)


def _temporary_files() -> Set[str]:
    """Only in a container are these folders ours to empty."""
    folders = filter(os.path.isdir, _TEMPORARY) if os.environ.get("HARNESS_CONTAINER") else ()
    return {os.path.join(folder, name) for folder in folders for name in os.listdir(folder)}


def _next_request() -> bytes:
    while not select.select([0], [], [], 1)[0]:
        if is_abandoned():
            return b""
    return sys.stdin.buffer.readline()
