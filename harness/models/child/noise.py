"""Measures how far rounding moves a model's outputs, and finds the values that FP16 cannot hold."""

import contextlib
import math
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from harness.formats.values import precision_lookup
from harness.models.child.convert import weights_beyond_fp16
from harness.models.child.datasets import Array
from harness.models.child.dither import EXACT, FLOATS, Dither, dither_input
from harness.models.child.graphs import (
    constants_of,
    inline_functions,
    load_weights,
    names_read,
    nested,
    node_name,
    open_model,
    opset_of,
    save,
    subgraphs,
)
from harness.models.child.reference import plain_session
from harness.models.description import FP16_MAX, Rounding
from harness.worker import onnxruntime_job
from harness.worker.arrays import Arrays, load_arrays, save_arrays

# Exact, and yet a value may first appear in them.
_SOURCES = ("Cast", "DequantizeLinear", "If", "Loop", "Scan")
# Their results are no larger than 1, or than a value that they read.
_BOUNDED = {
    *("AveragePool", "Cos", "Erf", "Gelu", "GlobalAveragePool", "HardSigmoid", "HardSwish", "ReduceMean"),
    *("Sigmoid", "Sin", "Softmax", "Sqrt", "Tanh"),
}
_MANY_WEIGHTS = 1 << 12


def measure(
    model: str,
    inputs: dict[str, str],
    plain: dict[str, str],
    rounding: dict[str, Any],
    runs: int,
    gain: float,
    folder: str,
) -> dict[str, str]:
    """For each output, a file of how far each run is from `plain`. One with another shape is left out."""
    how, chance = Rounding(**rounding), np.random.default_rng(runs)
    proto, types = _open_with_types(model)
    Dither(types, opset_of(proto), how, gain, seed=runs).rewrite(proto.graph, {}, set())
    infer, arrays = _start(proto), load_arrays(inputs)
    expected = {name: array for name, array in load_arrays(plain).items() if array.dtype.kind in "biuf"}
    moves: dict[str, list[Array]] = {name: [] for name in expected}
    for _ in range(runs):
        fed = {name: dither_input(array, how.value * gain, chance) for name, array in arrays.items()}
        for name, array in infer(fed).items():
            if name in expected and array.shape == expected[name].shape:
                with np.errstate(all="ignore"):
                    moves[name].append(np.subtract(array, expected[name], dtype=np.float64).astype("f"))
    with contextlib.chdir(folder):
        return save_arrays("noise", {name: np.array(each, np.float32) for name, each in moves.items()})


def find_overflows(
    model: str, inputs: dict[str, str], in_weights: bool, by_node: dict[str, str], folder: str
) -> list[tuple[str, float]]:
    """The inputs and nodes with a value that FP16 cannot hold, and that value, in the graph's order.

    A value is safe between nodes that `by_node` keeps in FP32.
    """
    scan = partial(_scan, model, inputs, in_weights, by_node)
    # No overflow starts at a bounded node, but one may pass through it, and it must be kept in FP32 too.
    return scan(EXACT | _BOUNDED) and scan(EXACT)


def _scan(
    model: str, inputs: dict[str, str], in_weights: bool, by_node: dict[str, str], passed_over: set[str]
) -> list[tuple[str, float]]:
    proto, types = _open_with_types(model)
    graph, arrays = proto.graph, load_arrays(inputs)
    # An attention mask is meant to be as good as minus infinity.
    masks = [
        value
        for tensor in nested(proto, TensorProto)
        if tensor.data_type in FLOATS and math.prod(tensor.dims) == 1
        if (value := float(numpy_helper.to_array(tensor).item())) <= -FP16_MAX
    ]
    precision_of = precision_lookup(by_node)
    narrow = [node for node in graph.node if precision_of(node_name(node)) != "fp32"]
    narrowed = {name for node in narrow for name in [*names_read(node), *node.output]}
    places = {name: f"the input {name}" for name in arrays} | {
        name: node_name(node)
        for node in graph.node
        for name in node.output
        if by_node or node.op_type in _SOURCES or node.op_type not in passed_over
    }
    places = {name: place for name, place in places.items() if name in narrowed or not by_node}
    extremes, end = {}, len(graph.node)
    del graph.output[:]
    for name in [name for name in places if types.get(name) in FLOATS]:
        for operator in ("ReduceMax", "ReduceMin"):
            extremes[result := f"{name}/{operator}"] = places[name]
            # ONNX Runtime takes the last of these first. With the output's there, it would keep every tensor.
            graph.node.insert(end, helper.make_node(operator, [name], [result]))
            graph.output.add(name=result)
    weights = weights_beyond_fp16(graph) if in_weights else {}
    found = {f"the weight {name}": value for name, value in weights.items()}
    for result, array in _start(proto)(arrays).items() if extremes else []:
        value = float(array.item())
        if FP16_MAX < abs(value) < math.inf and not any(math.isclose(value, m, rel_tol=0.01) for m in masks):
            found.setdefault(extremes[result], value)
    return list(found.items())


def _open_with_types(path: str) -> tuple[onnx.ModelProto, dict[str, int]]:
    model = open_model(path, with_weights=False)
    inline_functions(model)
    # Inference copies the model twice, and needs no weights.
    outline = onnx.ModelProto(ir_version=model.ir_version, opset_import=model.opset_import)
    for field in ("node", "input", "output", "value_info"):
        getattr(outline.graph, field).extend(getattr(model.graph, field))
    declared = {value.name for value in model.graph.input}
    outline.graph.input.extend(
        helper.make_tensor_value_info(each.name, each.data_type, each.dims)
        for each in model.graph.initializer
        if each.name not in declared
    )
    types: dict[str, int] = {}
    for graph in _graphs(onnx.shape_inference.infer_shapes(outline).graph):
        types |= {name: tensor.data_type for name, tensor in constants_of(graph).items()}
        for value in [*graph.input, *graph.value_info, *graph.output]:
            if value.type.WhichOneof("value"):
                types[value.name] = value.type.tensor_type.elem_type
        # ONNX knows nothing of a vendor's operators, nor then of what follows them.
        for node in graph.node:
            if node.input and any(node.output[:1]) and "Quantize" not in node.op_type:
                types.setdefault(node.output[0], types.get(node.input[0], 0))
    load_weights(model, Path(path).parent)
    return model, types


def _graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    yield graph
    for node in graph.node:
        for inner in subgraphs(node):
            yield from _graphs(inner)


def _start(model: onnx.ModelProto) -> Callable[[Arrays], Arrays]:
    """Large weights are fed as inputs, since writing and reading them would take longer than a run."""
    graph, weights = model.graph, {}
    declared = {value.name for value in graph.input}
    for index, tensor in reversed(list(enumerate(graph.initializer))):
        is_large = tensor.data_type == TensorProto.FLOAT and math.prod(tensor.dims) > _MANY_WEIGHTS
        if is_large and tensor.name not in declared:
            weights[tensor.name] = numpy_helper.to_array(tensor)
            graph.input.append(helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims))
            del graph.initializer[index]
    save(model, "noisy.onnx")
    model.Clear()
    # Drawing the errors takes one thread, and the others would only spin.
    session = plain_session("noisy.onnx", threads=min(len(os.sched_getaffinity(0)) // 4 + 1, 4))
    return lambda arrays: onnxruntime_job.infer(session, weights | arrays)
