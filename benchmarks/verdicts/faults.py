"""Faults to plant in a cell's real outputs."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper

Arrays = dict[str, np.ndarray]
UNSEEN = (
    "offset",
    "one wrong value",
    "swapped rows",
    "inner lost bits",
    "inner zeroed border",
    "inner batch row",
)
"""These kinds were first tried once the method was fixed."""


def in_outputs(outputs: Arrays) -> Iterator[tuple[str, Arrays]]:
    """Faults of the last kernel, in the largest output."""
    name = max(outputs, key=lambda each: outputs[each].size)
    values = np.atleast_1d(outputs[name].squeeze())
    # Of a batch of images it is the second axis, and of anything else the last.
    channel = 1 if outputs[name].ndim == 4 and outputs[name].shape[1] > 1 else values.ndim - 1
    middle = values.shape[channel] // 2

    def edited(index: object, new: np.ndarray | float, axis: int) -> Arrays:
        copy = values.copy()
        np.moveaxis(copy, axis, 0)[index] = new
        return outputs | {name: copy.reshape(outputs[name].shape)}

    yield "zeroed channel", edited(middle, 0, channel)
    pair = [middle - 1, middle]
    yield "swapped channels", edited(pair, np.moveaxis(values, channel, 0)[pair[::-1]], channel)
    for factor in (1.001, 1.01, 1.1, 1.5):
        yield "scale", outputs | {name: outputs[name] * np.float32(factor)}
    if values.shape[border := max(values.ndim - 2, 0)] > 1:
        yield "shifted border", edited(-1, values.take(-2, border), border)
    yield "last batch row", edited(-1, values[0], 0)
    cut = outputs[name].copy()
    cut.flat[-max(cut.size // 64, 1) :] = 0
    yield "unwritten tail", outputs | {name: cut}
    for share in (0.003, 0.1):
        yield "offset", outputs | {name: outputs[name] + np.float32(share * values.std())}
    negated = outputs[name].copy()
    negated.flat[negated.size // 3] *= -1
    yield "one wrong value", outputs | {name: negated}
    if values.shape[border] > 1:
        yield "swapped rows", edited([0, 1], np.moveaxis(values, border, 0)[[1, 0]], border)


def in_model(model: Path, inputs: Arrays) -> Iterator[tuple[str, Arrays]]:
    """Each is run on the CPU, and gives what it changed there, to be added to a cell's outputs."""
    run = _start(onnx.load(model))
    plain = run(inputs)
    changes = {
        "inner zeroed channel": lambda x: x * _all_but_one(x),
        "inner scale": lambda x: x * 1.05,
        "inner offset": lambda x: x + 0.1 * x.std(),
        "inner saturation": lambda x: x.clip(-np.abs(x).max() / 2, np.abs(x).max() / 2),
        "inner shift": lambda x: np.roll(x, 1, max(x.ndim - 2, 0)),
        "inner lost bits": lambda x: np.ldexp(np.trunc(np.frexp(x)[0] * 16) / 16, np.frexp(x)[1]),
        "inner zeroed border": lambda x: x * (np.arange(x.shape[-1]) > 0),
        "inner batch row": lambda x: np.concatenate([x[:-1], x[:1]]),
    }

    def moved(faulty: Arrays) -> Arrays:
        return {name: faulty[name] - plain[name] for name in plain}

    for place in (0.3, 0.8):
        yield from zip(changes, map(moved, _inside(model, inputs, place, changes.values())), strict=True)
    earlier = {name: np.roll(array, array.size // 3) for name, array in inputs.items()}
    yield "stale run", moved(run(earlier))


def _all_but_one(values: np.ndarray) -> np.ndarray:
    axis = 1 if values.ndim == 4 else values.ndim - 1
    keep = np.arange(values.shape[axis]) != values.shape[axis] // 2
    return keep.reshape(-1, *[1] * (values.ndim - 1 - axis))


def _inside(
    path: Path, inputs: Arrays, place: float, changes: Iterable[Callable[[np.ndarray], np.ndarray]]
) -> Iterator[Arrays]:
    """Changes the result of the layer that is this far into the model."""
    model = onnx.load(path)
    layers = [node for node in model.graph.node if node.op_type in ("Conv", "Gemm", "MatMul")]
    layer = layers[int(place * len(layers))]
    name, layer.output[0] = layer.output[0], "planted/before"
    model.graph.input.append(helper.make_tensor_value_info("planted/change", onnx.TensorProto.FLOAT, None))
    model.graph.node.append(helper.make_node("Add", ["planted/before", "planted/change"], [name]))
    model.graph.output.add(name="planted/before")
    run = _start(model)
    value = run(inputs | {"planted/change": np.zeros(1, np.float32)})["planted/before"]
    for change in changes:
        yield run(inputs | {"planted/change": np.float32(change(value) - value)})


def _start(model: onnx.ModelProto) -> Callable[[Arrays], Arrays]:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    names = [each.name for each in session.get_outputs()]
    return lambda inputs: dict(zip(names, session.run(None, inputs), strict=True))
