"""Which GPUs this machine has."""

import contextlib
import ctypes
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from harness.catalog.gpu import Gpu
from harness.formats.errors import InputError

Value = TypeVar("Value")


def find_gpus(choice: str | None = None) -> list[Gpu]:
    """`choice` is --gpus. Without it, CUDA_VISIBLE_DEVICES is honoured."""
    wanted = os.environ.get("CUDA_VISIBLE_DEVICES", "all") if choice is None else choice
    if wanted.strip().lower() in ("none", "", "-1"):
        return []
    gpus = _ask_driver()
    if wanted.lower() == "all":
        return gpus
    chosen = []
    for name in filter(None, map(str.strip, wanted.split(","))):
        found = [g for g in gpus if name == str(g.index) or (len(name) > 4 and g.uuid.startswith(name))]
        if not found and choice is not None:
            present = ", ".join(f"{gpu.index} ({gpu.name})" for gpu in gpus) or "none"
            raise InputError(f"--gpus {name} names no GPU", f"This machine has: {present}.")
        chosen += found
    return list(dict.fromkeys(chosen))


def _ask_driver() -> list[Gpu]:
    try:
        ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return []
    import pynvml as nvml

    try:
        nvml.nvmlInit()
        driver, count = nvml.nvmlSystemGetDriverVersion(), nvml.nvmlDeviceGetCount()
    except nvml.NVMLError:
        return []
    gpus = []
    for index in range(count):
        with contextlib.suppress(nvml.NVMLError):  # one that has fallen off the bus
            device = nvml.nvmlDeviceGetHandleByIndex(index)
            capability = "{}.{}".format(*nvml.nvmlDeviceGetCudaComputeCapability(device))
            # WSL has no device nodes.
            minor = ask_nvml(nvml.nvmlDeviceGetMinorNumber, device, index)
            # Newer drivers call the Tesla brand plain NVIDIA.
            brand = ask_nvml(nvml.nvmlDeviceGetBrand, device, None)
            is_data_centre = brand in (nvml.NVML_BRAND_TESLA, nvml.NVML_BRAND_NVIDIA)
            uuid, name = nvml.nvmlDeviceGetUUID(device), nvml.nvmlDeviceGetName(device)
            gpu = Gpu(uuid, name, capability, driver, index, minor, is_data_centre)
            # Most GPUs, and drivers before 450, have no MIG.
            mode, _pending = ask_nvml(nvml.nvmlDeviceGetMigMode, device, (None, None))
            gpus += _mig_devices(nvml, device, gpu) if mode == nvml.NVML_DEVICE_MIG_ENABLE else [gpu]
    nvml.nvmlShutdown()
    return gpus


def ask_nvml(question: Callable[[Any], Value], device: Any, unknown: Value) -> Value:
    """NVML's answer, or `unknown` where it has none."""
    import pynvml

    try:
        return unknown if device is None else question(device)
    except pynvml.NVMLError:
        return unknown


def _mig_devices(nvml: Any, device: Any, parent: Gpu) -> list[Gpu]:
    """CUDA runs only on these, and never on the partitioned GPU itself."""
    found = []
    for slot in range(nvml.nvmlDeviceGetMaxMigDeviceCount(device)):
        with contextlib.suppress(nvml.NVMLError):  # an empty slot, or another user's
            part = nvml.nvmlDeviceGetMigDeviceHandleByIndex(device, slot)
            ids = nvml.nvmlDeviceGetGpuInstanceId(part), nvml.nvmlDeviceGetComputeInstanceId(part)
            uuid, name = nvml.nvmlDeviceGetUUID(part), nvml.nvmlDeviceGetName(part)
            found.append(replace(parent, uuid=uuid, name=name, mig=ids))
    return found
