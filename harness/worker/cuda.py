"""The few CUDA driver calls that inference needs, through ctypes, so that nothing is installed."""

import ctypes
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_ubyte, c_uint64, c_void_p
from typing import Any, Callable, List, Set

from .events import MachineError, RefusedError

_INVALID_VALUE = 1


class Gpu:
    """The one visible device, with its primary context, which TensorRT shares, and a stream."""

    def __init__(self) -> None:
        self._stream, self._start, self._stop = c_void_p(), c_void_p(), c_void_p()
        self._allocations: List[int] = []
        self._lasting: Set[int] = set()
        try:
            self._driver = ctypes.CDLL("libcuda.so.1")
            device, context = c_int(), c_void_p()
            self._call("cuInit", 0)
            self._call("cuDeviceGet", byref(device), 0)
            self._call("cuDevicePrimaryCtxRetain", byref(context), device)
            self._call("cuCtxSetCurrent", context)
            self._call("cuStreamCreate", byref(self._stream), 0)
            self._call("cuEventCreate", byref(self._start), 0)
            self._call("cuEventCreate", byref(self._stop), 0)
            self._free_at_start = self._free_bytes()
        except (OSError, RefusedError) as error:
            raise MachineError(f"the GPU cannot be used: {error}") from None

    @property
    def stream(self) -> int:
        return self._stream.value or 0

    def allocate(self, size: int, lasts: bool = False) -> int:
        """Filled with ones, so that an output that is never written reads as NaN."""
        address, length = c_uint64(), c_size_t(max(size, 1))
        self._call("cuMemAlloc_v2", byref(address), length)
        self._allocations.append(address.value)
        self._lasting.update([address.value] if lasts else [])
        self._call("cuMemsetD8_v2", address, c_ubyte(0xFF), length)
        self.synchronize()
        return address.value

    def upload(self, array: Any) -> int:
        address = self.allocate(array.nbytes)
        self._call("cuMemcpyHtoD_v2", c_uint64(address), c_void_p(array.ctypes.data), c_size_t(array.nbytes))
        self.synchronize()
        return address

    def download(self, address: int, array: Any) -> None:
        if array.nbytes:
            size = c_size_t(array.nbytes)
            self._call("cuMemcpyDtoH_v2", c_void_p(array.ctypes.data), c_uint64(address), size)

    def free_all(self) -> None:
        self._lasting.clear()
        self.free_passing()

    def free_passing(self) -> None:
        """All but what was allocated to last."""
        for address in set(self._allocations) - self._lasting:
            # Unchecked: after a fault every call fails, and the first error is the one to report.
            self._driver.cuMemFree_v2(c_uint64(address))
        self._allocations = list(self._lasting)

    def synchronize(self) -> None:
        self._call("cuCtxSynchronize")

    def measure_ms(self, enqueue: Callable[[], None]) -> float:
        self._call("cuEventRecord", self._start, self._stream)
        enqueue()
        self._call("cuEventRecord", self._stop, self._stream)
        self._call("cuEventSynchronize", self._stop)
        elapsed = c_float()
        self._call("cuEventElapsedTime", byref(elapsed), self._start, self._stop)
        return elapsed.value

    def used_bytes(self) -> int:
        return max(self._free_at_start - self._free_bytes(), 0)

    def _free_bytes(self) -> int:
        free, total = c_size_t(), c_size_t()
        self._call("cuMemGetInfo_v2", byref(free), byref(total))
        return free.value

    def _call(self, function: str, *arguments: Any) -> None:
        status = getattr(self._driver, function)(*arguments)
        if status:
            name, text = c_char_p(), c_char_p()
            self._driver.cuGetErrorName(status, byref(name))
            self._driver.cuGetErrorString(status, byref(text))
            described = f"{(name.value or b'').decode()} ({(text.value or b'').decode()})"
            # The driver refuses our own arguments with this one. What a kernel did has other codes.
            error = MachineError if status == _INVALID_VALUE else RefusedError
            raise error(f"CUDA error {status} in {function}: {described}")
