"""Finds and imports the runtime under test."""

import functools
import importlib
import importlib.util
import os
import platform
import re
import sys
from typing import Dict, List, Tuple

from . import libraries
from .events import Handler, Json, MachineError

_IMAGE_WHEELS = "/opt/harness/site"
# These go by the runtime's or the library's own name, with the version that was seen to load.
_PARTS_OF_NVIDIA = re.compile(
    r"(nvidia-)?tensorrt(-rtx)?-(cu\d+|libs|bindings).*|nvidia-(cuda|cudnn|cublas)(-.*)?"
)


def load(runtime: str) -> Tuple[Json, Handler]:
    """The greeting for the host, and the function that runs a job. Of several runtimes, the first found."""
    runtime = _detect(runtime.split(",")) if "," in runtime else runtime
    packages = libraries.installed_packages()
    versions = {} if os.environ.get("HARNESS_LENT_PYTHON") else {"python": platform.python_version()}
    handle: Handler
    if runtime == "command":
        from . import programs

        handle, versions = programs.run_command, dict(_command_packages(packages), **versions)
    elif runtime == "trtexec":
        from . import trtexec

        program = trtexec.Trtexec()
        handle, versions = program.run, program.versions
    else:
        module = importlib.import_module(runtime.replace("-", "_"))
        versions[runtime] = module.__version__
        job = importlib.import_module(f".{module.__name__}_job", __package__)
        # With no GPU, TensorRT only builds, which takes no numpy.
        if "numpy" in sys.modules or os.environ.get("CUDA_VISIBLE_DEVICES"):
            versions["numpy"] = importlib.import_module("numpy").__version__
        versions.update(_cuda_build(runtime, packages))
        handle = functools.partial(job.run, module)
    glibc = os.confstr("CS_GNU_LIBC_VERSION") if "CS_GNU_LIBC_VERSION" in os.confstr_names else None
    return {"runtime": runtime, "versions": versions, "packages": packages, "glibc": glibc or ""}, handle


def _command_packages(packages: Dict[str, str]) -> Dict[str, str]:
    """All that came as wheels, since a command may import any. Of an image's hundreds, only numpy."""
    if os.path.realpath(os.environ.get("VIRTUAL_ENV", "/")) == os.path.realpath(sys.prefix):
        names = set(packages)
    else:
        entries = os.listdir(_IMAGE_WHEELS) if os.path.isdir(_IMAGE_WHEELS) else []
        names = {"numpy", *(re.sub(r"[_.]+", "-", entry.partition("-")[0]).lower() for entry in entries)}
    names = {name for name in names if name in packages and not _PARTS_OF_NVIDIA.fullmatch(name)}
    return {name: packages[name] for name in sorted(names)}


def _detect(runtimes: List[str]) -> str:
    from . import trtexec

    for runtime in runtimes:
        if trtexec.find() if runtime == "trtexec" else _has_bindings(runtime):
            return runtime
    raise MachineError("none of these runtimes is installed there: " + ", ".join(runtimes))


def _has_bindings(runtime: str) -> bool:
    if not (importlib.util.find_spec(runtime.replace("-", "_")) and importlib.util.find_spec("numpy")):
        return False
    # Those of TensorRT 5 and 6 are of no use to us, and would hide the trtexec beside them.
    return runtime != "tensorrt" or int(importlib.import_module(runtime).__version__.partition(".")[0]) >= 7


def _cuda_build(runtime: str, packages: Dict[str, str]) -> Dict[str, str]:
    """The CUDA runtime is linked statically into these wheels, so only their name tells its version."""
    builds = (re.fullmatch(runtime + r"-cu(\d+)-libs", name) for name in packages)
    return next(({"cuda": build.group(1)} for build in builds if build), {})
