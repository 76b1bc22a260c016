"""A GPU with its driver, and whether a stack can run on it."""

from dataclasses import dataclass

from harness.catalog import releases
from harness.catalog.stack import Image, Stack
from harness.formats.versions import version_key

_NVIDIA_IMAGES = ("nvidia/cuda:", "nvcr.io/nvidia/")


@dataclass(frozen=True)
class Gpu:
    uuid: str
    name: str
    capability: str
    driver: str
    index: int = 0
    minor: int = 0
    """The N of /dev/nvidiaN."""
    is_data_centre: bool = False
    mig: tuple[int, int] | None = None
    """The ids of a MIG device's GPU instance and compute instance. `index` and `minor` are its parent's."""

    @property
    def is_before_ampere(self) -> bool:
        return version_key(self.capability) < (8,)


def runs_forward(cuda: str, gpu: Gpu) -> bool:
    """Whether the driver is too old for this CUDA, and the CUDA driver in NVIDIA's images makes up for it."""
    branches = releases.cuda_release(cuda).forward_drivers.split()
    return gpu.is_data_centre and releases.major(gpu.driver) in branches


def cuda_obstacle(cuda: str, gpu: Gpu, is_forward: bool = False) -> str | None:
    release = releases.cuda_release(cuda)
    if version_key(gpu.driver) < version_key(release.min_driver) and not is_forward:
        return f"CUDA {cuda} needs driver {release.min_driver} or later, and the GPU's host has {gpu.driver}"
    return _capability_obstacle(f"CUDA {cuda}", release.min_capability, "", gpu)


def gpu_obstacle(stack: Stack, gpu: Gpu) -> str | None:
    """Why this stack is known not to run on this GPU."""
    versions = stack.versions
    cuda = versions.get("cuda", "")
    if obstacle := cuda_obstacle(cuda, gpu, _is_forward(stack, gpu)):
        return obstacle
    if stack.runtime is None:
        return None
    product = stack.runtime.package
    release = releases.tensorrt_release(product, versions.get(product, ""))
    newest = ""
    if product == "tensorrt":
        newest = releases.cuda_release(cuda).max_capability or releases.max_capability(release.version)
    return _capability_obstacle(f"{product} {release.version}", release.min_capability, newest, gpu)


def gpu_warning(stack: Stack, gpu: Gpu) -> str | None:
    version = stack.versions.get("tensorrt-rtx", "")
    listed = releases.tensorrt_release("tensorrt-rtx", version).listed_capabilities.split()
    if listed and gpu.capability not in listed:
        return f"NVIDIA does not list compute capability {gpu.capability} for TensorRT-RTX {version}."
    if _is_forward(stack, gpu):
        cuda, driver = stack.versions["cuda"], gpu.driver
        return f"Driver {driver} is too old for CUDA {cuda}, so this uses the image's forward compatibility."
    return None


def _is_forward(stack: Stack, gpu: Gpu) -> bool:
    image = stack.origin.name if isinstance(stack.origin, Image) else getattr(stack.origin, "base", None)
    return (image or "").startswith(_NVIDIA_IMAGES) and runs_forward(stack.versions.get("cuda", ""), gpu)


def _capability_obstacle(what: str, oldest: str, newest: str, gpu: Gpu) -> str | None:
    capability = version_key(gpu.capability)
    if capability < version_key(oldest):
        return f"the {gpu.name} (compute capability {gpu.capability}) is too old: {what} needs {oldest}"
    if newest and capability > version_key(newest):
        return f"the {gpu.name} (compute capability {gpu.capability}) is too new: {what} ends at {newest}"
    return None
