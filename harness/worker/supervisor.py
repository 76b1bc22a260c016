"""Watches one job: its deadline, its memory, its output and whatever it leaves behind."""

import contextlib
import json
import os
import select
import time
from typing import Any, Dict, List, Set

from . import libraries, processes
from .events import Json, signal_name
from .job_process import JobProcess
from .output import BoundedLog, BoundedText

_TICK, _DISK_TICK = 0.2, 2
# All that a pipe holds. A larger buffer would have the kernel clear a huge page after each fork.
_PIPE_BYTES = 1 << 16


def is_abandoned() -> bool:
    """A container outlives a dead engine with its input still open. The host then removes our files."""
    return "HARNESS_CONTAINER" in os.environ and not os.path.exists(__file__)


def _disk_bytes(folder: str) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_blocks * 512
    return total


class Supervisor:
    def __init__(self, process: JobProcess) -> None:
        self._process = process
        self._log, self._events = BoundedLog(), BoundedText()
        self._open: Dict[int, BoundedText] = {process.log: self._log, process.events: self._events}
        self._libraries: Set[str] = set()
        self._peak = 0

    def run(self, request: Json) -> Json:
        self._process.send(request)
        started = next_look = disk_seen = time.monotonic()
        next_look += _TICK
        kills_before = processes.memory_kills()
        stopped, is_full, room = None, False, request["room"]
        while True:
            # The events pipe closes as the job exits, so from then on the end is near.
            self._read(_TICK if self._process.events in self._open else 0.001)
            done, status, usage = os.wait4(self._process.id, os.WNOHANG)
            is_kept = request["keep"] and not (done or stopped or is_full) and self._stays()
            if done or is_kept:
                break
            if time.monotonic() >= next_look:
                next_look = time.monotonic() + _TICK
                if self._look() > request["memory"]:
                    stopped = stopped or "memory"
                if time.monotonic() - started > request["timeout"]:
                    stopped = stopped or "deadline"
                if time.monotonic() - disk_seen > _DISK_TICK:
                    is_full, disk_seen = is_full or _disk_bytes(request["folder"]) > room, time.monotonic()
                if stopped or is_full:
                    processes.kill_descendants()
        ended = time.monotonic()
        peak = processes.take_peak_bytes(self._process.id) if is_kept else usage.ru_maxrss * 1024
        if not is_kept:
            processes.reap_descendants()
        while self._open and self._read(0):
            pass
        events = self._parse_events()
        if is_full:
            message = f"the cell wrote more than {room / (1 << 30):.3g} GiB of files, which is the limit"
            events.append({"event": "broken", "message": message, "time": ended})
            events.append({"event": "end", "time": ended})
        return {
            "events": events,
            "log": str(self._log).lstrip("\n"),
            "signal": signal_name(os.WTERMSIG(status)) if os.WIFSIGNALED(status) else None,
            "stopped": "memory" if processes.memory_kills() > kills_before else stopped,
            "ended": ended,
            "peak_memory": max(self._peak, peak),
            "libraries": libraries.versions(self._libraries),
            "is_kept": is_kept,
        }

    def _stays(self) -> bool:
        """Whether the job has ended, and its process waits for another."""
        with contextlib.suppress(ValueError):  # no whole line yet
            return "stays" in json.loads(self._events.last_line())
        return False

    def _read(self, timeout: float) -> bool:
        ready = select.select([0, *self._open], [], [], timeout)[0]
        # The host sends nothing during a job, so anything on standard input is its end.
        if 0 in ready or is_abandoned():
            processes.reap_descendants()
            os._exit(0)
        for descriptor in ready:
            data = os.read(descriptor, _PIPE_BYTES)
            self._open[descriptor].add(data)
            if not data:
                del self._open[descriptor]
        return bool(ready)

    def _look(self) -> int:
        """Notes the libraries in use, which a crash would take with it, and returns the memory in use."""
        family = processes.descendants()
        for process in family:
            self._libraries.update(libraries.mapped(process))
        resident = sum(map(processes.resident_bytes, family))
        self._peak = max(self._peak, resident)
        return resident

    def _parse_events(self) -> List[Any]:
        events = []
        for line in str(self._events).splitlines():
            try:
                event = json.loads(line)
            except ValueError:  # cut short by the job's death
                continue
            self._libraries.update(event.pop("libraries"), event.pop("traced", []))
            events.append(event)
        return events
