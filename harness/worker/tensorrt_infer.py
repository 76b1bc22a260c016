"""Feeds arrays to a TensorRT engine, by named tensors (8.5 on) or by bindings."""

import abc
from functools import partial
from typing import Any, Dict, List, Tuple

import numpy as np

from . import timing
from .arrays import Arrays, load_arrays
from .cuda import Gpu
from .events import Events, Json, RefusedError, UnsupportedError, require
from .repeats import Repeats

# trt.nptype is of no use: old releases name numpy types that no longer exist.
_TYPES = {
    "FLOAT": "float32",
    "HALF": "float16",
    "BF16": "uint16",
    "INT8": "int8",
    "UINT8": "uint8",
    "INT32": "int32",
    "INT64": "int64",
    "BOOL": "bool",
}

Allocators = Dict[str, Tuple[Any, Dict[str, Any]]]
"""By output: its allocator, and the address, size and shape that this keeps."""


def _type_name(dtype: Any) -> str:
    name = str(dtype).rpartition(".")[2]
    if name not in _TYPES:
        raise UnsupportedError(f"inputs and outputs of type {name} cannot be read or written")
    return name


def as_engine_type(array: Any, dtype: Any) -> Any:
    """The engine's type can differ from the model's: INT64 is INT32 before TensorRT 10."""
    if _type_name(dtype) == "BF16":
        array = array.astype(np.float32).view(np.uint32) >> 16
    return np.array(array, dtype=_TYPES[_type_name(dtype)], order="C")


class Execution(abc.ABC):
    def __init__(self, trt: Any, engine: Any, context: Any, gpu: Gpu) -> None:
        self.input_shapes: Dict[str, List[int]] = {}
        self._trt, self._engine, self._context, self._gpu = trt, engine, context, gpu

    @abc.abstractmethod
    def set_inputs(self, given: Arrays, shapes: Dict[str, List[int]]) -> None:
        """Binds the inputs and makes room for the outputs."""

    @abc.abstractmethod
    def enqueue(self) -> None: ...

    @abc.abstractmethod
    def outputs(self) -> Arrays: ...

    def _input(self, name: str, dtype: Any, declared: Any, given: Arrays, shapes: Dict[str, Any]) -> Any:
        """A serialized engine comes with no model, so inputs that the case leaves out are made here."""
        array = given.get(name)
        if array is None:
            shape = list(shapes.get(name, declared))
            if -1 in shape:
                raise UnsupportedError(f"the engine's input {name} is dynamic: give its size under `shapes`")
            array = np.random.RandomState(0).uniform(0, 1, shape)
        self.input_shapes[name] = list(array.shape)
        return as_engine_type(array, dtype)

    def _fetch(self, address: int, shape: Any, dtype: Any) -> Any:
        array = _empty(shape, dtype)
        self._gpu.download(address, array)
        return (array.astype(np.uint32) << 16).view(np.float32) if _type_name(dtype) == "BF16" else array


def _empty(shape: Any, dtype: Any) -> Any:
    return np.empty(tuple(shape), _TYPES[_type_name(dtype)])


def _dims(shape: Any, name: str) -> Tuple[int, ...]:
    try:
        return tuple(shape)
    except ValueError:  # TensorRT answers a failed shape calculation with a negative rank
        raise RefusedError(f"the shape of {name} could not be computed") from None


class NamedTensors(Execution):
    def __init__(
        self, trt: Any, engine: Any, context: Any, gpu: Gpu, infers_shapes: bool, sized_by_data: Allocators
    ) -> None:
        """`sized_by_data` lasts from feed to feed. A used context may give such an output's last shape, and
        goes on writing to the memory that it was given.
        """
        super().__init__(trt, engine, context, gpu)
        self._infers_shapes, self._sized_by_data = infers_shapes, sized_by_data
        self._on_host: Arrays = {}
        self._input_addresses: Dict[str, int] = {}
        self._placed: Dict[str, Dict[str, Any]] = {}

    def set_inputs(self, given: Arrays, shapes: Dict[str, List[int]]) -> None:
        engine, context = self._engine, self._context
        names = [engine.get_tensor_name(index) for index in range(engine.num_io_tensors)]
        inputs = [name for name in names if engine.get_tensor_mode(name) == self._trt.TensorIOMode.INPUT]
        for name in inputs:
            array = self._input(
                name, engine.get_tensor_dtype(name), engine.get_tensor_shape(name), given, shapes
            )
            if array.ndim:
                require(context.set_input_shape(name, array.shape), "set_input_shape")
            if self._is_on_host(name):
                self._on_host[name] = array
            address = array.ctypes.data if self._is_on_host(name) else self._gpu.upload(array)
            require(context.set_tensor_address(name, address), "set_tensor_address")
            self._input_addresses[name] = address
        unspecified = context.infer_shapes() if self._infers_shapes else []
        if unspecified:
            raise RefusedError("infer_shapes needs more of: " + ", ".join(unspecified))
        for name in names:
            if name not in inputs:
                self._place_output(name)

    def _is_on_host(self, name: str) -> bool:
        engine = self._engine
        is_input = engine.get_tensor_mode(name) == self._trt.TensorIOMode.INPUT
        is_read_for_shapes = is_input and engine.is_shape_inference_io(name)
        return bool(is_read_for_shapes or engine.get_tensor_location(name) == self._trt.TensorLocation.HOST)

    def _place_output(self, name: str) -> None:
        shape = _dims(self._context.get_tensor_shape(name), name)
        place = self._placed[name] = {"shape": shape, "address": 0, "size": 0}
        if -1 in shape and name not in self._sized_by_data:
            self._sized_by_data[name] = _output_allocator(self._trt, self._gpu, place), place
        if name in self._sized_by_data:
            allocator, self._placed[name] = self._sized_by_data[name]
            require(self._context.set_output_allocator(name, allocator), "set_output_allocator")
            return
        array = _empty(shape, self._engine.get_tensor_dtype(name))
        # A TensorScatter updates its cache in place.
        shared = getattr(self._engine, "get_aliased_input_tensor", lambda _: None)(name)
        if shared:
            place["address"] = self._input_addresses[shared]
        elif self._is_on_host(name):
            self._on_host[name], place["address"] = array, array.ctypes.data
        else:
            place["address"] = self._gpu.allocate(array.nbytes)
        require(self._context.set_tensor_address(name, place["address"]), "set_tensor_address")

    def enqueue(self) -> None:
        require(self._context.execute_async_v3(self._gpu.stream), "execute_async_v3")

    def outputs(self) -> Arrays:
        return {
            name: self._on_host[name]
            if name in self._on_host
            else self._fetch(place["address"], place["shape"], self._engine.get_tensor_dtype(name))
            for name, place in self._placed.items()
        }


def _output_allocator(trt: Any, gpu: Gpu, place: Dict[str, Any]) -> Any:
    """For an output whose size depends on the data."""

    def reallocate(self: Any, name: str, memory: Any, size: int, *unused: Any) -> Any:
        if size > place["size"] or not place["address"]:
            place.update(address=gpu.allocate(size, lasts=True), size=size)
        return place["address"]

    methods = {
        "reallocate_output": reallocate,
        "reallocate_output_async": reallocate,
        "notify_shape": lambda self, name, shape: place.update(shape=tuple(shape)),
    }
    return type("Allocator", (trt.IOutputAllocator,), methods)()


class Bindings(Execution):
    def __init__(self, trt: Any, engine: Any, context: Any, gpu: Gpu, profile: int) -> None:
        super().__init__(trt, engine, context, gpu)
        # Each optimisation profile repeats the bindings.
        count = engine.num_bindings // max(engine.num_optimization_profiles, 1)
        self._indices = range(profile * count, (profile + 1) * count)
        self._outputs = [index for index in self._indices if not engine.binding_is_input(index)]
        self._addresses = [0] * engine.num_bindings

    def set_inputs(self, given: Arrays, shapes: Dict[str, List[int]]) -> None:
        engine, context = self._engine, self._context
        if engine.has_implicit_batch_dimension:
            raise UnsupportedError("an implicit-batch engine needs `runtime: trtexec` or a command")
        for index in filter(engine.binding_is_input, self._indices):
            declared = tuple(engine.get_binding_shape(index))
            name, dtype = self._name(index), engine.get_binding_dtype(index)
            array = self._input(name, dtype, declared, given, shapes)
            # Some releases return nothing from these two, and raise instead.
            if engine.is_shape_binding(index):
                require(
                    context.set_shape_input(index, array.ravel().tolist()) is not False, "set_shape_input"
                )
            elif declared != array.shape:
                require(context.set_binding_shape(index, array.shape) is not False, "set_binding_shape")
            self._addresses[index] = self._gpu.upload(array)
        require(context.all_binding_shapes_specified, "all_binding_shapes_specified")
        for index in self._outputs:
            size = _empty(self._shape(index), engine.get_binding_dtype(index)).nbytes
            self._addresses[index] = self._gpu.allocate(size)

    def _name(self, index: int) -> str:
        """As in the first profile: the others add their number to it."""
        return str(self._engine.get_binding_name(index - self._indices.start))

    def _shape(self, index: int) -> Tuple[int, ...]:
        return _dims(self._context.get_binding_shape(index), self._name(index))

    def enqueue(self) -> None:
        require(self._context.execute_async_v2(self._addresses, self._gpu.stream), "execute_async_v2")

    def outputs(self) -> Arrays:
        return {
            self._name(index): self._fetch(
                self._addresses[index], self._shape(index), self._engine.get_binding_dtype(index)
            )
            for index in self._outputs
        }


def _bind(
    trt: Any, engine: Any, gpu: Gpu, job: Json, sized_by_data: Allocators, context: Any, feed: Json
) -> Execution:
    """A feed names its profile only where the engine has several."""
    profile = feed["profile"]
    if profile is not None and hasattr(context, "set_optimization_profile_async"):
        switched = context.set_optimization_profile_async(profile, gpu.stream)
        require(switched is not False, "set_optimization_profile_async")
        gpu.synchronize()
    elif profile is not None:
        context.active_optimization_profile = profile
    if hasattr(context, "execute_async_v3"):
        return NamedTensors(trt, engine, context, gpu, "infers_shapes" in job["features"], sized_by_data)
    return Bindings(trt, engine, context, gpu, profile or 0)


def load_and_infer(
    trt: Any, logger: Any, gpu: Gpu, plan: Any, job: Json, build: Json, events: Events
) -> None:
    events.stage("load")
    runtime = trt.Runtime(logger)
    if job["options"].get("version_compatible"):
        # Such an engine brings its own runtime.
        runtime.engine_host_code_allowed = True
    if "dla" in job["options"]:
        runtime.DLA_core = job["options"]["dla"]
    engine = require(runtime.deserialize_cuda_engine(plan), "deserialize_cuda_engine")
    context = _new_context(trt, engine)
    bind = partial(_bind, trt, engine, gpu, job, {})
    repeats = Repeats(build["feeds"], events, gpu.used_bytes)
    for feed in repeats:
        with events.reporting():
            events.stage("infer", feed["index"])
            # A context that has failed may hold the last shape that worked, so it is not used again.
            used, context = context, None
            used = used or _new_context(trt, engine)
            _infer_and_time(bind(used, feed), gpu, feed, repeats)
            context = used
        gpu.free_passing()
    if hasattr(engine, "create_engine_inspector"):
        with events.aside():
            _inspect(trt, engine, context, events)
    profiled = timing.feed_to_profile(job, build)
    if profiled and repeats.are_all_inferred:
        with events.aside():
            context = context or _new_context(trt, engine)
            execution = bind(context, profiled)
            events.emit("profiled", layer_ms=_profile_layers(trt, context, execution, gpu, profiled))


def _profile_layers(trt: Any, context: Any, execution: Execution, gpu: Gpu, feed: Json) -> Dict[str, float]:
    """Last of all, since a profiler slows its context for good."""
    runs: List[timing.LayerTimes] = []

    def run() -> None:
        runs.append([])
        execution.enqueue()
        gpu.synchronize()

    methods = {"report_layer_time": lambda self, name, milliseconds: runs[-1].append((name, milliseconds))}
    profiler = type("Profiler", (trt.IProfiler,), methods)()
    context.profiler = profiler
    execution.set_inputs(load_arrays(feed["inputs"]), feed["shapes"])
    timing.repeat_for_profile(run)
    return timing.layer_medians(runs)


def _inspect(trt: Any, engine: Any, context: Any, events: Events) -> None:
    inspector = engine.create_engine_inspector()
    if context:
        # TensorRT 8 gives the type of a dynamic tensor only at a context's shapes.
        inspector.execution_context = context
    events.inspected(inspector.get_engine_information(trt.LayerInformationFormat.JSON))


def _new_context(trt: Any, engine: Any) -> Any:
    context = require(engine.create_execution_context(), "create_execution_context")
    if hasattr(context, "nvtx_verbosity") and context.nvtx_verbosity == trt.ProfilingVerbosity.DETAILED:
        # The details that we had the builder keep would slow each inference.
        context.nvtx_verbosity = trt.ProfilingVerbosity.LAYER_NAMES_ONLY
    return context


def _infer_and_time(execution: Execution, gpu: Gpu, feed: Json, repeats: Repeats) -> None:
    execution.set_inputs(load_arrays(feed["inputs"]), feed["shapes"])
    execution.enqueue()
    gpu.synchronize()
    repeats.follow(
        feed,
        lambda: gpu.measure_ms(execution.enqueue),
        execution.outputs,
        lambda: {"inputs": execution.input_shapes, "gpu_memory": gpu.used_bytes()},
    )
