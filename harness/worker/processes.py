"""The Linux process tree below this process."""

import contextlib
import ctypes
import os
import re
import resource
import signal
import time
from typing import Dict, List

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_MEMORY_EVENTS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")


def read_text(path: str) -> str:
    """Empty where the file is not there, as when a process has just ended."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def adopt_orphans() -> None:
    """Keeps even a daemonized grandchild among our descendants."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def become_expendable() -> None:
    """Die with the parent, be the kernel's first choice when memory runs out, and dump no core."""
    os.setsid()
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
        file.write("1000")


def limit_allocations(size: int) -> None:
    """From now on, asking for more than this fails at once, where watching would notice it too late."""
    held = re.search(r"VmData:\s*(\d+)", read_text("/proc/self/status"))
    limit = min(size + (int(held.group(1)) << 10 if held else 0), 1 << 62)
    with contextlib.suppress(ValueError):  # a lower limit is in force
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def descendants() -> List[int]:
    children: Dict[int, List[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        fields = read_text(f"/proc/{name}/stat").rpartition(")")[2].split()
        if fields:
            children.setdefault(int(fields[1]), []).append(int(name))
    family = [os.getpid()]
    for process in family:
        family.extend(children.pop(process, []))
    return family[1:]


def resident_bytes(process: int) -> int:
    """Without file-backed pages, which the kernel can drop and which processes share."""
    fields = read_text(f"/proc/{process}/statm").split()
    return (int(fields[1]) - int(fields[2])) * resource.getpagesize() if fields else 0


def take_peak_bytes(process: int) -> int:
    """Its most resident memory since the last call."""
    peak = re.search(r"VmHWM:\s*(\d+)", read_text(f"/proc/{process}/status"))
    with contextlib.suppress(OSError), open(f"/proc/{process}/clear_refs", "w") as file:
        file.write("5")
    return int(peak.group(1)) << 10 if peak else 0


def kill_descendants() -> None:
    for process in descendants():
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(process, signal.SIGKILL)


def reap_descendants() -> None:
    deadline = time.monotonic() + 30  # a process stuck in the driver cannot be killed
    with contextlib.suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                kill_descendants()
                time.sleep(0.005)


def memory_kills() -> int:
    """How many processes the kernel has killed in our own container for want of memory."""
    if not os.environ.get("HARNESS_CONTAINER"):
        return 0
    counts = re.findall(r"^oom_kill (\d+)", "".join(map(read_text, _MEMORY_EVENTS)), re.MULTILINE)
    return sum(map(int, counts))
