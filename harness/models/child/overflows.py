"""The nodes that a lower precision bears on, and which of their overflows reach a model's outputs.

Some do no harm, as in 1 / (1 + e^x).
"""

from collections.abc import Container
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from harness.models.child.datasets import Array
from harness.models.child.dither import EXACT
from harness.models.child.graphs import node_name, open_model, save
from harness.models.child.precisions import float_nodes
from harness.models.child.reference import plain_session
from harness.models.description import FP16_MAX
from harness.worker.arrays import load_arrays
from harness.worker.onnxruntime_job import infer

_INFINITY = "overflow/infinity"
_HARMFUL_L2 = 0.01


def narrowed_nodes(path: str, operators: list[str], overflows: list[str]) -> dict[str, Any]:
    """Of these `operators`, or of any. `overflows` are nodes, whose results must be read in FP32 too."""
    floats = float_nodes(open_model(path, with_weights=False))
    nodes = [node for node, own in floats if own == "fp32" and (node.op_type in operators or not operators)]
    return {"names": list(dict.fromkeys(map(node_name, nodes))), "groups": _groups(nodes, set(overflows))}


def _groups(nodes: list[onnx.NodeProto], overflows: Container[str]) -> list[list[str]]:
    """The nodes that give or read a large value. Those that pass one to each other are a group."""
    groups: list[set[str]] = []
    makers: dict[str, str] = {}
    for node in nodes:
        name, sources = node_name(node), {makers[each] for each in node.input if each in makers}
        if sources or name in overflows:
            joined = {name}.union(*(group for group in groups if group & sources))
            groups = [*(group for group in groups if not group & sources), joined]
            # `overflows` leaves out the nodes that only hand a value on.
            makers |= dict.fromkeys(node.output, name) if name in overflows or node.op_type in EXACT else {}
    return list(map(sorted, groups))


def spoiled_outputs(path: str, feeds: list[dict[str, str]], groups: list[list[str]]) -> list[list[str]]:
    """For each group of nodes, the outputs that go wrong once its values beyond FP16 become infinite."""
    model = open_model(path)
    graph, limits = model.graph, [f"overflow/limit{number}" for number in range(len(groups))]
    graph.initializer.append(numpy_helper.from_array(np.array(np.inf, np.float32), _INFINITY))
    graph.input.extend(helper.make_tensor_value_info(limit, TensorProto.FLOAT, []) for limit in limits)
    limit_of = {name: limit for limit, group in zip(limits, groups, strict=True) for name in group}
    for node in list(graph.node):
        if limit := limit_of.get(node_name(node)):
            name = node.output[0]
            node.output[0] = whole = f"{name}/whole"
            graph.node.add(op_type="Abs", input=[whole], output=[f"{name}/size"])
            graph.node.add(op_type="Greater", input=[f"{name}/size", limit], output=[f"{name}/beyond"])
            graph.node.add(op_type="Mul", input=[whole, _INFINITY], output=[f"{name}/lost"])
            graph.node.add(op_type="Where", input=[f"{name}/beyond", f"{name}/lost", whole], output=[name])
    save(model, "overflowing.onnx")
    session = plain_session("overflowing.onnx")
    spoiled = [set[str]() for _ in groups]
    for feed in feeds:
        arrays = load_arrays(feed) | dict.fromkeys(limits, np.array(np.inf, np.float32))
        right = infer(session, arrays)
        for limit, names in zip(limits, spoiled, strict=True):
            found = infer(session, arrays | {limit: np.array(FP16_MAX, np.float32)})
            names.update(name for name in right if _differs(found.get(name), right[name]))
    return list(map(sorted, spoiled))


def _differs(found: Array | None, right: Array) -> bool:
    if found is None or found.shape != right.shape:
        return True
    if right.dtype.kind != "f":
        return not np.array_equal(found, right)
    found, right = (each[np.isfinite(right)].astype(np.float64) for each in (found, right))
    return not np.linalg.norm(found - right) <= _HARMFUL_L2 * np.linalg.norm(right)
