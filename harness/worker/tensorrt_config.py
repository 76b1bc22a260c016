"""Puts a job's settings into TensorRT's builder configuration."""

import os
from typing import Any, List

from .events import Json, UnsupportedError

_NO_EXTERNAL_TACTICS = "DISABLE_EXTERNAL_TACTIC_SOURCES_FOR_CORE_0805"
_TYPES = {"fp32": "FLOAT", "fp16": "HALF"}
_LEVELS = {"ampere+": "AMPERE_PLUS", "sameComputeCapability": "SAME_COMPUTE_CAPABILITY"}


def configure(trt: Any, builder: Any, config: Any, job: Json) -> None:
    _apply_options(trt, config, job["options"])
    _choose_target(trt, builder, config, job["options"])
    _allow_precisions(trt, config, job)
    if hasattr(getattr(trt, "ProfilingVerbosity", None), "DETAILED"):
        # Without it the engine does not tell the types of its tensors.
        config.profiling_verbosity = trt.ProfilingVerbosity.DETAILED


def configure_parser(trt: Any, parser: Any, options: Json) -> None:
    """As in trtexec: the InstanceNormalization plugin, the default before 10, cannot go to another stack."""
    is_portable = options.get("version_compatible") or options.get("hardware_compatibility") in _LEVELS
    if is_portable and hasattr(getattr(trt, "OnnxParserFlag", None), "NATIVE_INSTANCENORM"):
        parser.set_flag(trt.OnnxParserFlag.NATIVE_INSTANCENORM)


def load_timing_cache(config: Any, path: str) -> Any:
    """What it returns must outlive the build."""
    with open(path, "rb") as file:
        cache = config.create_timing_cache(file.read())
    # For a file that it cannot read, TensorRT gives an empty cache.
    empty = config.create_timing_cache(b"")
    is_read = (
        cache is not None and memoryview(cache.serialize()).nbytes > memoryview(empty.serialize()).nbytes
    )
    if not (is_read and config.set_timing_cache(cache, False)):
        raise UnsupportedError("the timing cache holds nothing for this version on this GPU")
    return cache


def borrow_timings(config: Any, timings: Json) -> Any:
    """Those of this job's last build, or else of earlier trials. What it returns must outlive the build."""
    with open(timings["keep"] if os.path.exists(timings["keep"]) else timings["given"], "rb") as file:
        cache = config.create_timing_cache(file.read())
    config.set_timing_cache(cache, False)
    return cache


def data_type(trt: Any, name: str) -> Any:
    return member(trt, "DataType", _TYPES.get(name, name.upper()))


def member(trt: Any, enum: str, name: str) -> Any:
    if not hasattr(getattr(trt, enum, None), name):
        raise UnsupportedError(f"this version has no {enum}.{name}")
    return getattr(getattr(trt, enum), name)


def network_flags(trt: Any, options: Json) -> int:
    flags = 0
    if hasattr(trt.NetworkDefinitionCreationFlag, "EXPLICIT_BATCH"):
        flags |= 1 << int(trt.NetworkDefinitionCreationFlag.EXPLICIT_BATCH)
    if options.get("strongly_typed"):
        flags |= 1 << int(member(trt, "NetworkDefinitionCreationFlag", "STRONGLY_TYPED"))
    return flags


def _allow_precisions(trt: Any, config: Any, job: Json) -> None:
    if job["precision_flag"]:
        config.set_flag(member(trt, "BuilderFlag", job["precision_flag"].upper()))
    for name in map(str.upper, job["model_flags"]):
        # A release without the flag lacks the type too, and its parser is the one to say so.
        if hasattr(trt.BuilderFlag, name):
            config.set_flag(getattr(trt.BuilderFlag, name))
    constraints = job["options"].get("precision_constraints", "none")
    if constraints != "none":
        name = f"{constraints.upper()}_PRECISION_CONSTRAINTS"
        config.set_flag(
            member(trt, "BuilderFlag", name if hasattr(trt.BuilderFlag, name) else "STRICT_TYPES")
        )


def _apply_options(trt: Any, config: Any, options: Json) -> None:
    if hasattr(config, "set_memory_pool_limit"):
        if "workspace" in options:
            config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, options["workspace"])
    else:
        # These versions start with no workspace at all, which few networks can build with.
        config.max_workspace_size = options.get("workspace", 1 << 30)
    if "tactic_sources" in options:
        _change_tactic_sources(trt, config, options["tactic_sources"].split(","))
    if "optimization_level" in options:
        if not hasattr(config, "builder_optimization_level"):
            raise UnsupportedError("this version has no builder optimisation level")
        config.builder_optimization_level = options["optimization_level"]
    if options.get("sparsity") == "enable":
        config.set_flag(member(trt, "BuilderFlag", "SPARSE_WEIGHTS"))
    if options.get("tf32"):
        config.set_flag(member(trt, "BuilderFlag", "TF32"))
    elif "tf32" in options and hasattr(trt.BuilderFlag, "TF32"):
        config.clear_flag(trt.BuilderFlag.TF32)


def _choose_target(trt: Any, builder: Any, config: Any, options: Json) -> None:
    if options.get("version_compatible"):
        config.set_flag(member(trt, "BuilderFlag", "VERSION_COMPATIBLE"))
    if options.get("hardware_compatibility") in _LEVELS:
        level = _LEVELS[options["hardware_compatibility"]]
        config.hardware_compatibility_level = member(trt, "HardwareCompatibilityLevel", level)
    if "dla" in options:
        if options["dla"] >= getattr(builder, "num_DLA_cores", 0):
            raise UnsupportedError(f"this machine has no DLA core {options['dla']}")
        config.default_device_type, config.DLA_core = trt.DeviceType.DLA, options["dla"]
        if options.get("gpu_fallback"):
            config.set_flag(trt.BuilderFlag.GPU_FALLBACK)


def _change_tactic_sources(trt: Any, config: Any, changes: List[str]) -> None:
    bits = [(change[0], 1 << int(member(trt, "TacticSource", change[1:]))) for change in changes]
    mask = config.get_tactic_sources()
    for sign, bit in bits:
        mask = mask | bit if sign == "+" else mask & ~bit
    if config.set_tactic_sources(mask) is False and config.get_tactic_sources() != mask:
        raise UnsupportedError("this version refuses the tactic sources " + ",".join(changes))
    # 8.6 ignores cuDNN and cuBLAS, whatever the mask says, until this feature is off.
    wants_external = any(change.startswith("+CU") for change in changes)
    if wants_external and hasattr(getattr(trt, "PreviewFeature", None), _NO_EXTERNAL_TACTICS):
        config.set_preview_feature(getattr(trt.PreviewFeature, _NO_EXTERNAL_TACTICS), False)
