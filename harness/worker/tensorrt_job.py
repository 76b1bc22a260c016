"""Runs a job with the Python API of TensorRT 7.0 to 11 or of TensorRT-RTX.

Features are probed and enum members found by name, as both change between releases.
"""

import contextlib
import ctypes
import functools
from typing import Any, List, Optional

from .cuda import Gpu
from .events import Events, Json, MachineError, RefusedError, UnsupportedError, require
from .tensorrt_config import borrow_timings, configure, configure_parser, load_timing_cache, network_flags
from .tensorrt_layers import set_formats, set_precisions
from .tensorrt_tactics import Tactics

# How ONNX serializes the key that names a tensor's file.
_EXTERNAL_DATA = b"\n\x08location\x12"


def run(trt: Any, job: Json, events: Events) -> None:
    gpu = Gpu() if job["gpu"] else None
    logger = _logger(trt)
    _load_plugins(trt, logger, job["plugins"])
    if job.get("keep"):
        _hold_kernels(trt)
    for build in job["builds"]:
        if "engine" in build:
            with open(build["engine"], "rb") as file:
                plan = file.read()
        else:
            plan = build_plan(trt, logger, gpu, job, build, events)
            events.emit("built", engine_bytes=memoryview(plan).nbytes, engine=_keep(plan, job["keep_engine"]))
        if gpu and build["feeds"]:
            # Imported late, like the calibrator: a machine that only builds can do without numpy.
            from .tensorrt_infer import load_and_infer

            load_and_infer(trt, logger, gpu, plan, job, build, events)
        if gpu:
            gpu.free_all()


@functools.lru_cache(maxsize=None)
def _logger(trt: Any) -> Any:
    """A process can have only one. The built-in one writes at once, and TensorRT 7 allows no other."""
    return trt.Logger(trt.Logger.INFO)


@functools.lru_cache(maxsize=None)
def _hold_kernels(trt: Any) -> Any:
    """The first builder takes seconds to load its kernels. While it lives, the next one starts at once."""
    return trt.Builder(_logger(trt))


def _load_plugins(trt: Any, logger: Any, paths: Any) -> None:
    trt.init_libnvinfer_plugins(logger, "")
    for path in paths:
        try:
            library = ctypes.CDLL(path, mode=ctypes.RTLD_GLOBAL)
        except OSError as error:
            raise MachineError(f"cannot load the plugin library: {error}") from None
        # Such a library registers nothing by being loaded: the registry must ask it for its creators.
        if hasattr(library, "getCreators") or hasattr(library, "getPluginCreators"):
            registry = trt.get_plugin_registry()
            if hasattr(registry, "load_library"):
                registry.load_library(path)


def _keep(data: Any, name: Optional[str]) -> Optional[str]:
    if name:
        with open(name, "wb") as file:
            file.write(data)
    return name


def build_plan(trt: Any, logger: Any, gpu: Optional[Gpu], job: Json, build: Json, events: Events) -> Any:
    builder = trt.Builder(logger)
    network = require(builder.create_network(network_flags(trt, job["options"])), "create_network")
    config = require(builder.create_builder_config(), "create_builder_config")
    configure(trt, builder, config, job)

    events.stage("parse")
    # The network borrows the parser's weights, so the parser must outlive the build.
    parser = trt.OnnxParser(network, logger)
    configure_parser(trt, parser, job["options"])
    if not _parse(parser, build["model"]):
        errors = [str(parser.get_error(index)) for index in range(parser.num_errors)]
        with contextlib.suppress(Exception):  # the list must not cost the parser's own words
            events.emit("lacks", operators=_unknown_operators(trt, parser, job["operators"]))
        raise RefusedError("\n".join(errors) or "the ONNX parser returned False")

    events.stage("build")
    set_formats(trt, network, job["options"])
    if build["held_nodes"]:
        set_precisions(trt, network, build["held_nodes"])
    inputs = [network.get_input(index) for index in range(network.num_inputs)]
    # Static inputs need one too, wherever the size of a tensor depends on the data.
    profiles = build["profiles"]
    for ranges in profiles:
        _add_profile(config, _profile(builder, inputs, ranges))
    if job["precision_flag"] == "int8":
        if gpu is None or not hasattr(type(config), "int8_calibrator"):
            raise UnsupportedError("this version cannot calibrate INT8 here")
        from .tensorrt_calibrator import make_calibrator

        # Named, so that it outlives the build.
        calibrator = make_calibrator(trt, gpu, inputs, build["calibration"], job["calibration"]["cache"])
        config.int8_calibrator = calibrator
        if hasattr(config, "set_calibration_profile"):
            config.set_calibration_profile(_profile(builder, inputs, profiles[0]))
    tactics = Tactics(trt, config, job) if job["selects_tactics"] else None
    cache = load_timing_cache(config, job["timing_cache"]) if job["timing_cache"] else None
    if job["timings"]:
        cache = borrow_timings(config, job["timings"])
    names = {"trt": trt, "network": network, "config": config}
    exec(job["lines"], names)
    plan = _serialized(builder, network, config)
    if job["timings"]:
        with events.aside():
            _keep(config.get_timing_cache().serialize(), job["timings"]["keep"])
    del cache
    if tactics:
        events.emit("tactics", chosen=tactics.chosen(len(profiles)))
    return plan


def _serialized(builder: Any, network: Any, config: Any) -> Any:
    if hasattr(builder, "build_serialized_network"):
        return require(builder.build_serialized_network(network, config), "build_serialized_network")
    return require(require(builder.build_engine(network, config), "build_engine").serialize(), "serialize")


def _parse(parser: Any, path: str) -> Any:
    if hasattr(parser, "parse_from_file"):
        return parser.parse_from_file(path)
    with open(path, "rb") as file:
        model = file.read()
    if _EXTERNAL_DATA in model:
        raise UnsupportedError("this version cannot read a model with external data")
    return parser.parse(model)


def _unknown_operators(trt: Any, parser: Any, operators: List[str]) -> List[str]:
    registry = trt.get_plugin_registry()
    creators = getattr(registry, "all_creators", None) or getattr(registry, "plugin_creator_list", None) or []
    known = {creator.name for creator in creators}
    return [name for name in operators if name not in known and not parser.supports_operator(name)]


def _profile(builder: Any, inputs: List[Any], ranges: Json) -> Any:
    profile = builder.create_optimization_profile()
    for tensor in inputs:
        if tensor.is_shape_tensor:
            profile.set_shape_input(tensor.name, *_bounds(tensor, ranges["values"]))
        elif -1 in tuple(tensor.shape):
            profile.set_shape(tensor.name, *_bounds(tensor, ranges["shapes"]))
        else:
            profile.set_shape(tensor.name, *[tuple(tensor.shape)] * 3)
    return profile


def _bounds(tensor: Any, ranges: Json) -> List[List[int]]:
    if tensor.name not in ranges:
        raise UnsupportedError(f"the input {tensor.name} needs a range under `profile`")
    return [ranges[tensor.name][key] for key in ("min", "opt", "max")]


def _add_profile(config: Any, profile: Any) -> None:
    index = config.add_optimization_profile(profile)
    if index is not None and index < 0:
        raise RefusedError("add_optimization_profile refused the profile")
