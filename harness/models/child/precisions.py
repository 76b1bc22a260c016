"""Finds the nodes that `layer_precisions` names, and keeps FP32 ones whole through a conversion to FP16."""

import contextlib
from collections.abc import Container

import onnx
from onnx import TensorProto

from harness.formats.values import precision_lookup
from harness.models.child.graphs import (
    all_nodes,
    constants_of,
    inline_functions,
    names_read,
    nested,
    node_name,
    open_model,
)
from harness.models.description import HeldNode

_FLOATS: dict[int, str] = {TensorProto.FLOAT16: "fp16", TensorProto.BFLOAT16: "bf16"} | dict.fromkeys(
    (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.UNDEFINED), "fp32"
)
_NO_ARITHMETIC = ("Constant", "ConstantOfShape", "QuantizeLinear", "DequantizeLinear", "Shape", "Size")


def held_nodes(path: str, precisions: dict[str, str]) -> list[HeldNode]:
    """Those that compute floats. The others have no precision to choose."""
    model = open_model(path, with_weights=False)
    inline_functions(model)
    precision_of = precision_lookup(precisions)
    return [
        HeldNode(node.name or f"node_of_{node.output[0]}", list(node.input), list(node.output), asked, own)
        for node, own in float_nodes(model)
        if (asked := precision_of(node_name(node)))
    ]


def float_nodes(model: onnx.ModelProto) -> list[tuple[onnx.NodeProto, str]]:
    """Each with the precision of its result."""
    with contextlib.suppress(onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
        model = onnx.shape_inference.infer_shapes(model)
    types = {value.name: value.type.tensor_type.elem_type for value in nested(model, onnx.ValueInfoProto)}
    return [
        (node, own)
        for node in all_nodes(model.graph.node)
        if node.output and node.op_type not in _NO_ARITHMETIC
        if (own := _FLOATS.get(types.get(node.output[0], 0)))
    ]


def separate_weights(graph: onnx.GraphProto, kept: Container[str]) -> None:
    """Gives these nodes their own constants: the converter narrows a shared one, and every Constant."""
    constants = constants_of(graph)
    for node in (node for node in graph.node if node_name(node) in kept):
        for index, name in enumerate(node.input):
            if name in constants and constants[name].data_type == TensorProto.FLOAT:
                graph.initializer.append(constants[name])
                node.input[index] = graph.initializer[-1].name = f"{node.output[0]}/fp32_input{index}"
    _drop_unread(graph, constants)


def skip_round_trips(graph: onnx.GraphProto, own_casts: Container[str]) -> None:
    """The converter casts to FP16 and back between two FP32 nodes, which would undo what they are for."""
    casts = {n.output[0]: n for n in graph.node if n.op_type == "Cast" and n.name not in own_casts}
    targets = {name: onnx.helper.get_node_attr_value(node, "to") for name, node in casts.items()}
    for name, node in casts.items():
        if targets[name] == TensorProto.FLOAT and targets.get(node.input[0]) == TensorProto.FLOAT16:
            node.op_type, node.input[0] = "Identity", casts[node.input[0]].input[0]
            del node.attribute[:]
    _drop_unread(graph, casts)


def _drop_unread(graph: onnx.GraphProto, names: Container[str]) -> None:
    read = {name for node in graph.node for name in names_read(node)}
    read |= {value.name for value in [*graph.input, *graph.output]}
    for index in reversed(range(len(graph.node))):
        if all(name in names and name not in read for name in graph.node[index].output):
            del graph.node[index]
    for index in reversed(range(len(graph.initializer))):
        if (name := graph.initializer[index].name) in names and name not in read:
            del graph.initializer[index]
