"""What other programs do on a GPU while a cell holds it."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harness.catalog.gpu import Gpu
from harness.environments.gpus import ask_nvml

_TICK = 0.1
# NVML's figure covers up to the last second, in which our own job may have run.
_TICKS_TO_SETTLE = 15
_BUSY_PERCENT = 10
# A CUDA context alone takes more.
_LEAST_BYTES_OF_A_PROGRAM = 64 << 20
_CROWDED_SHARE = 0.1


@dataclass
class Neighbours:
    were_busy: bool = False
    """They computed while the job ran, and so slowed it."""
    held_bytes: int = 0
    """The memory that they held, where it is enough to matter."""


@contextlib.contextmanager
def watching(gpu: Gpu, *, is_one_process: bool, is_kept: Callable[[], bool] = bool) -> Iterator[Neighbours]:
    """What others did around a job that runs in this block. It is known once the block has ended.

    The lock keeps other cells off the GPU, but nothing else. `is_kept` says whether the job's own process
    is there, before or after the job.
    """
    device, neighbours, done = _Device(gpu), Neighbours(), threading.Event()

    def look() -> None:
        if is_kept() and device.has_one_program():
            return
        used, total = device.memory()
        neighbours.held_bytes = max(neighbours.held_bytes, used if used > total * _CROWDED_SHARE else 0)
        if used > _LEAST_BYTES_OF_A_PROGRAM and not neighbours.were_busy:
            neighbours.were_busy = device.stays_busy()

    def count_newcomers(expected: int) -> None:
        """One that comes and goes during the job leaves nothing to see after it."""
        while not done.wait(5 * _TICK):
            if device.processes() > expected:
                neighbours.were_busy = True

    look()
    if is_one_process:
        expected = device.processes() + (not is_kept())
        threading.Thread(target=count_newcomers, args=[expected], daemon=True).start()
    try:
        yield neighbours
    finally:
        done.set()
    look()


class _Device:
    """What NVML cannot tell, as under MIG or WSL, reads as an empty GPU."""

    def __init__(self, gpu: Gpu) -> None:
        import pynvml

        self._nvml, self._handle = pynvml, None
        with contextlib.suppress(pynvml.NVMLError):
            pynvml.nvmlInit()
            self._handle = pynvml.nvmlDeviceGetHandleByUUID(gpu.uuid)

    def memory(self) -> tuple[int, int]:
        """Used and total. The first version of this call counts the driver's own reserve as used."""
        read = self._nvml.nvmlDeviceGetMemoryInfo
        info = ask_nvml(lambda it: read(it, self._nvml.nvmlMemory_v2), self._handle, None)
        info = info or ask_nvml(read, self._handle, None)
        return (info.used, info.total) if info else (0, 0)

    def processes(self) -> int:
        return ask_nvml(lambda it: len(self._nvml.nvmlDeviceGetComputeRunningProcesses(it)), self._handle, 0)

    def has_one_program(self) -> bool:
        drawing = ask_nvml(self._nvml.nvmlDeviceGetGraphicsRunningProcesses, self._handle, None)
        return self.processes() == 1 and not drawing

    def stays_busy(self) -> bool:
        for _ in range(_TICKS_TO_SETTLE):
            percent = ask_nvml(lambda it: self._nvml.nvmlDeviceGetUtilizationRates(it).gpu, self._handle, 0)
            if percent < _BUSY_PERCENT:
                return False
            time.sleep(_TICK)
        return True
