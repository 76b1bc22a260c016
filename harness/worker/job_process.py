"""The forked process in which a job runs. One that the host wants kept then waits for the next."""

import contextlib
import ctypes
import gc
import json
import os
import select
import sys

from . import processes
from .events import Events, Handler, Json


class JobProcess:
    def __init__(self, handle: Handler, replies: int) -> None:
        """`log` and `events` are the pipes that it writes to. `replies` is closed in it."""
        requests, self._requests = os.pipe()
        self.log, log = os.pipe()
        self.events, events = os.pipe()
        self.id = os.fork()
        if self.id:
            for descriptor in (requests, log, events):
                os.close(descriptor)
            return
        try:
            for descriptor in (self._requests, self.log, self.events, replies):
                os.close(descriptor)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(log, 1)
            os.dup2(log, 2)
            processes.become_expendable()
            _work(handle, requests, Events(events))
        finally:
            # An ordinary exit would run the runtime's destructors, some of which abort after a fork.
            os._exit(0)

    def send(self, request: Json) -> None:
        # If it has died since its last job, its supervisor will see that.
        with contextlib.suppress(BrokenPipeError), open(self._requests, "wb", closefd=False) as pipe:
            pipe.write(json.dumps(request).encode() + b"\n")

    def start_ahead(self, request: Json) -> None:
        """Runs a job with no model. What that prints, and a crash or a hang in it, fall to the next job."""
        self.send(request)
        select.select([0, self.events], [], [], request["timeout"])

    def close(self) -> None:
        processes.reap_descendants()
        for descriptor in (self._requests, self.log, self.events):
            os.close(descriptor)


def _work(handle: Handler, requests: int, events: Events) -> None:
    for earlier_jobs, line in enumerate(os.fdopen(requests, "rb")):
        request = json.loads(line.decode())
        job = dict(request["job"], keep=request["keep"])
        if "folder" not in request:
            # The next job takes the same steps, and reports an error in them as its own.
            with contextlib.suppress(Exception):
                handle(job, events)
            events.emit("ready")
            continue
        os.chdir(request["folder"])
        with events.reporting():
            events.stage("setup")
            if earlier_jobs:
                # An engine in a cycle of references would go on holding the GPU's memory.
                gc.collect()
            handle(job, events)
        if not request["keep"] or events.may_be_harmed:
            events.emit("end")
            return
        sys.stdout.flush()
        ctypes.CDLL(None).fflush(None)
        events.emit("end", stays=True)
