"""Drives the real worker through TensorRT's real bindings, with no TensorRT behind them.

`python rehearsal.py MODULE JOBS.json` prints each job's events and the names that it used.

Every name is looked up on the real class. Every call is put to the real function, on an empty instance in a
child process: pybind11 either refuses the arguments, or accepts them and fails for want of an object. What a
call returns is scripted. This shows that the worker speaks each version's API, and measures nothing.
"""

import importlib
import json
import os
import re
import resource
import signal
import sys
import types

import numpy as np

trt = importlib.import_module(sys.argv[1])
package = types.ModuleType("worker")
package.__path__ = [os.path.join(os.path.dirname(__file__), "..", "..", "harness", "worker")]
sys.modules["worker"] = package
events, tensorrt_job, timing = (
    importlib.import_module(f"worker.{name}") for name in ("events", "tensorrt_job", "timing")
)

REFUSED = 42
# `size` is a shape tensor, and the length of `found` depends on the data.
TENSORS = {"x": (-1, 4), "size": (2,), "y": (2, 4), "found": (-1,)}
NAMES, INPUTS = list(TENSORS), ("x", "size")
used, accepted, state = set(), set(), {}


def dtype(name):
    return trt.DataType.INT32 if name == "size" else trt.DataType.FLOAT


def use_calibrator(_, calibrator):
    for name in vars(type(calibrator)):
        assert hasattr(type(calibrator).__base__, name), f"a calibrator has no {name}"
    assert calibrator.get_batch_size() == 1
    assert len(calibrator.get_batch(list(INPUTS))) == 2
    assert calibrator.get_batch(list(INPUTS)) is None
    calibrator.write_calibration_cache(calibrator.read_calibration_cache())
    used.add(type(calibrator).__base__.__name__)


def use_allocator(_, name, allocator):
    with open(trt.tensorrt.__file__, "rb") as file:
        # The bindings show no such methods, and look the overrides up by these names.
        assert {b"reallocate_output", b"notify_shape"} <= set(re.findall(rb"\w+", file.read()))
    # 8.6.0 was seen not to ask a context's second allocator for memory.
    assert state.setdefault("allocator", allocator) is allocator
    assert allocator.reallocate_output(name, 0, 12, 256)
    return True


def shape_of(_, name):
    """Once it has run, a context may give the last size of `found`."""
    return trt.Dims([state["found"]] if name == "found" and "found" in state else TENSORS[name])


def use_selector(_, selector):
    """One layer with two kernels, of which the builder prefers the first."""
    context, choices = Stand(trt.IAlgorithmContext, "conv"), [Stand(trt.IAlgorithm, each) for each in (-2, 7)]
    # Through the base class, which refuses a selector that was not initialised as one.
    trt.IAlgorithmSelector.report_algorithms(selector, [], [])
    state["select"] = lambda: selector.report_algorithms(
        [context], [choices[selector.select_algorithms(context, choices)[0]]]
    )


def build(*_):
    state.pop("select", list)()
    return b"plan"


def set_input_shape(_, name, shape):
    state["feeds"] = state.get("feeds", 0) + (name == "x")
    return True


def execute(*_):
    if "allocator" in state:
        state["found"] = state["feeds"]
        state["allocator"].notify_shape("found", trt.Dims([state["found"]]))
    if "profiler" in state:
        for name, milliseconds in (("conv", 1.0), ("in a loop", 2.0), ("in a loop", 2.0)):
            state["profiler"].report_layer_time(name, milliseconds)
    return True


INSPECTED = """{"Name": "flat", "LayerType": "Shuffle", "Inputs": [{"Name": "x", "Format/Datatype": "Half"}],
    "TacticValue": "0x3e8"}"""
SCRIPT = {
    "num_layers": lambda _: 1,
    "get_layer": lambda _, index: Stand(trt.ILayer, "conv"),
    "num_outputs": lambda _: 1,
    "get_output": lambda _, index: Stand(trt.ITensor, "y"),
    "type": lambda _: trt.LayerType.CONVOLUTION,
    "algorithm_selector=": use_selector,
    "algorithm_variant": lambda tactic: Stand(trt.IAlgorithmVariant, tactic),
    "implementation": lambda _: 5,
    "tactic": lambda tactic: tactic,
    "strides": lambda _: trt.Dims([4, 1]),
    "tensor_format": lambda _: trt.TensorFormat.LINEAR,
    "vectorized_dim": lambda _: -1,
    "components_per_element": lambda _: 1,
    "profiler=": lambda _, profiler: state.update(profiler=profiler),
    "execute_async_v2": execute,
    "execute_async_v3": execute,
    "num_inputs": lambda _: len(state["inputs"]),
    "get_input": lambda _, index: Stand(trt.ITensor, state["inputs"][index]),
    "name": lambda tensor: tensor,
    "shape": lambda tensor: trt.Dims(TENSORS[tensor]),
    "dtype": dtype,
    "is_shape_tensor": lambda tensor: tensor == "size",
    "parse_from_file": lambda _, path: "invalid" not in path,
    "num_errors": lambda _: 1,
    "get_error": lambda _, index: "the parser's own words",
    "supports_operator": lambda _, name: name == "Conv",
    "all_creators": lambda _: [types.SimpleNamespace(name="Own")],
    "plugin_creator_list": lambda _: [types.SimpleNamespace(name="Own")],
    "add_optimization_profile": lambda _, profile: 0,
    "builder_optimization_level": lambda _: 3,
    "get_tactic_sources": lambda _: 0b11,
    "build_serialized_network": build,
    "serialize": lambda content: content or b"plan",
    "int8_calibrator=": use_calibrator,
    "set_output_allocator": use_allocator,
    "num_io_tensors": lambda _: 4,
    "get_tensor_name": lambda _, index: NAMES[index],
    "get_tensor_mode": lambda _, name: getattr(trt.TensorIOMode, "INPUT" if name in INPUTS else "OUTPUT"),
    "get_tensor_location": lambda _, name: getattr(
        trt.TensorLocation, "HOST" if name == "size" else "DEVICE"
    ),
    "get_tensor_dtype": lambda _, name: dtype(name),
    "get_tensor_shape": shape_of,
    "set_input_shape": set_input_shape,
    "get_aliased_input_tensor": lambda _, name: "x" if name == "y" else None,
    "set_tensor_address": lambda _, name, address: state["addresses"].update({name: address}) or True,
    "is_shape_inference_io": lambda _, name: name == "size",
    "nvtx_verbosity": lambda _: trt.ProfilingVerbosity.DETAILED,
    "create_engine_inspector": lambda _: Stand(trt.EngineInspector),
    "get_engine_information": lambda *_: INSPECTED,
    "infer_shapes": lambda _: [],
    "num_bindings": lambda _: 3 * state["profiles"],
    "num_optimization_profiles": lambda _: state["profiles"],
    "num_DLA_cores": lambda _: 1,
    "create_timing_cache": lambda _, data: Stand(trt.ITimingCache, b"header" + data.partition(b"times")[1]),
    "has_implicit_batch_dimension": lambda _: False,
    "binding_is_input": lambda _, index: index % 3 < 2,
    "is_shape_binding": lambda _, index: index % 3 == 1,
    "get_binding_name": lambda _, index: NAMES[index % 3] + " [profile 1]" * (index // 3),
    "get_binding_dtype": lambda _, index: dtype(NAMES[index % 3]),
    "get_binding_shape": lambda _, index: trt.Dims(TENSORS[NAMES[index % 3]]),
    "get_plugin_registry": lambda _: Stand(trt.IPluginRegistry),
    "load_library": lambda _, path: 1,
}


def check_arguments(label, function, arguments):
    used.add(label)
    key = (label, *(type(argument).__name__ for argument in arguments))
    if key in accepted:
        return
    if (child := os.fork()) == 0:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        signal.alarm(5)
        try:
            function(
                *(each.real.__new__(each.real) if isinstance(each, Stand) else each for each in arguments)
            )
        except TypeError as error:
            os._exit(REFUSED if "incompatible" in str(error) else 0)
        finally:
            os._exit(0)
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == REFUSED:
        raise TypeError(f"{label} does not take {arguments}")
    accepted.add(key)


def call(owner, name, function, arguments):
    is_method = isinstance(owner, Stand)
    label = f"{owner.real.__name__}.{name}" if is_method else name
    check_arguments(label, function, (owner, *arguments) if is_method else arguments)
    returns = re.search(r"-> (?:\w+\.)*(\w+)", function.__doc__)[1]
    if name in SCRIPT:
        result = SCRIPT[name](owner and owner.tensor, *arguments)
        return None if returns == "None" else result
    return {"None": None, "bool": True}[returns] if returns in ("None", "bool") else Stand(vars(trt)[returns])


class Stand:
    """Has exactly the attributes of the real class."""

    def __new__(cls, real, tensor=None):
        names = [name for name in dir(real) if not name.startswith("_") and name not in state["hidden"]]
        members = {name: _member(name, getattr(real, name)) for name in names}
        members |= {"real": real, "tensor": tensor, "__slots__": ()}
        return object.__new__(type(real.__name__, (Stand,), members))

    __slots__ = ()


def _member(name, real):
    if not isinstance(real, property):
        return lambda self, *arguments: call(self, name, real, arguments)
    setter = real.fset and (lambda self, value: call(self, f"{name}=", real.fset, (value,)))
    return property(lambda self: call(self, name, real.fget, ()), setter)


class Module:
    def __getattr__(self, name):
        real = getattr(trt, name)
        if name in ("Builder", "OnnxParser", "Runtime"):
            return lambda *arguments: check_arguments(name, real, arguments) or Stand(real)
        if isinstance(real, types.BuiltinFunctionType):
            return lambda *arguments: call(None, name, real, arguments)
        return real


class NoGpu:
    stream = 1

    def upload(self, array):
        return 2

    def __getattr__(self, name):
        """Other addresses, sizes and times are all 1."""
        return lambda *arguments, **options: 1


class Recorded(events.Events):
    def __init__(self):
        self.all = []

    def emit(self, event, **fields):
        if event == "inferred":
            fields["sizes"] = {name: np.load(file).size for name, file in fields["outputs"].items()}
        self.all.append(dict(fields, event=event))


def rehearse(job):
    used.clear()
    state.clear()
    state.update(hidden=job.get("hidden", []), inputs=job.get("inputs", INPUTS), addresses={})
    state["profiles"] = len(job["builds"][0]["profiles"])
    recorded = Recorded()
    with recorded.reporting():
        if "misuse" in job:
            Stand(trt.IBuilderConfig).set_flag("FP16")
        tensorrt_job.run(Module(), job, recorded)
    return {"events": recorded.all, "used": sorted(used), "addresses": state["addresses"]}


resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
tensorrt_job.Gpu = NoGpu
timing.sample = lambda measure: []
np.save("x.npy", np.zeros((2, 4), np.float32))
np.save("size.npy", np.array([2, 4], np.int64))
with open(sys.argv[2]) as jobs:
    print(json.dumps({name: rehearse(job) for name, job in json.load(jobs).items()}))
