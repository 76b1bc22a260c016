"""Rewrites a model as a variant asks. Each public function leaves its result in `folder`."""

import copy
import math
from collections.abc import Collection
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from harness.formats.values import precision_lookup
from harness.models.child.graphs import (
    all_nodes,
    constants_of,
    inline_functions,
    int_attribute,
    node_name,
    open_model,
    save,
    sort_nodes,
)
from harness.models.child.precisions import separate_weights, skip_round_trips
from harness.models.child.reference import plain_session
from harness.models.description import FP16_MAX, HEAVY_OPERATORS, MODEL
from harness.worker import onnxruntime_job
from harness.worker.arrays import load_arrays

# For a layer's first and second operand. With 8 bits in both, CPUs without VNNI overflow their sums.
_LARGEST = (127, 63)
_AS_GOOD_AS_INFINITE = 1e30
_BF16 = helper.tensor_dtype_to_np_dtype(TensorProto.BFLOAT16)


def fix_shapes(source: str, folder: str, shapes: dict[str, list[int]]) -> None:
    model = open_model(source)
    for value in model.graph.input:
        for dim, size in zip(value.type.tensor_type.shape.dim, shapes.get(value.name, []), strict=False):
            dim.dim_value = size
    save(model, f"{folder}/{MODEL}")


def restructure(source: str, folder: str, opset: int | None, fold_constants: bool | None) -> None:
    model = open_model(source)
    inline_functions(model)
    if opset:
        model = onnx.version_converter.convert_version(model, opset)
        # As low as the opset allows, for the sake of old runtimes. Before 4, weights had to be inputs.
        model.ir_version = max(helper.find_min_ir_version_for(model.opset_import, True), 4)
    save(_fold_constants(model) if fold_constants else model, f"{folder}/{MODEL}")


def narrow(
    source: str,
    folder: str,
    precision: str,
    calibration: dict[str, str],
    by_node: dict[str, str] | None = None,
) -> None:
    """The nodes that are fp32 in `by_node` are left as they are."""
    model = open_model(source)
    inline_functions(model)
    names = map(node_name, all_nodes(model.graph.node))
    precision_of = precision_lookup(by_node or {})
    kept = {name for name in names if precision_of(name) == "fp32"}
    if precision == "fp16":
        caches = _input_caches(model.graph)
        model = _to_fp16(model, kept)
        if cast := caches - _input_caches(model.graph):
            raise ValueError(
                f"the TensorScatter cache {min(cast)} would need a Cast, and TensorRT takes a cache only as"
                " a network input. Export the model in FP16"
            )
    elif precision == "bf16":
        _to_bf16(model, kept)
    else:
        _add_qdq(model, load_arrays(calibration), kept)
    sort_nodes(model.graph)
    save(model, f"{folder}/{MODEL}")


def _input_caches(graph: onnx.GraphProto) -> set[str]:
    """The model's inputs that a TensorScatter updates in place."""
    caches = {name for node in graph.node if node.op_type == "TensorScatter" for name in node.input[:1]}
    return caches.intersection(value.name for value in graph.input)


def _fold_constants(model: onnx.ModelProto) -> onnx.ModelProto:
    """ONNX Runtime's basic level, which also drops no-op nodes and keeps to standard operators."""
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    settings.optimized_model_filepath = "folded.onnx"
    save(model, "unfolded.onnx")
    onnxruntime.InferenceSession("unfolded.onnx", settings, providers=["CPUExecutionProvider"])
    folded = open_model("folded.onnx")
    # It stamps every domain that it knows, which older runtimes then refuse.
    del folded.opset_import[:]
    folded.opset_import.extend(model.opset_import)
    return folded


def weights_beyond_fp16(graph: onnx.GraphProto) -> dict[str, float]:
    """Their largest sizes. A single number is left out, being mostly a mask or a bound."""
    found = {}
    for name, tensor in constants_of(graph).items():
        if tensor.data_type == TensorProto.FLOAT and math.prod(tensor.dims) > 1:
            values = numpy_helper.to_array(tensor)
            if FP16_MAX < (largest := float(values.max())) < _AS_GOOD_AS_INFINITE:
                found[name] = largest
    return found


def _to_fp16(model: onnx.ModelProto, kept: Collection[str] = ()) -> onnx.ModelProto:
    """A node whose weights FP16 cannot hold stays in FP32. Cutting them off would make another model."""
    from onnxruntime.transformers.float16 import convert_float_to_float16

    if kept:
        # The converter knows nodes by name alone.
        for node in all_nodes(model.graph.node):
            node.name = node_name(node)
        separate_weights(model.graph, kept)
    own_names = {node.name for node in model.graph.node}
    graph, large, wide = model.graph, weights_beyond_fp16(model.graph), sorted(kept)
    for node in list(graph.node) if large else []:
        if node.op_type == "Constant" and node.output[0] in large:
            # The converter spares only initializers.
            graph.initializer.append(node.attribute[0].t)
            graph.initializer[-1].name = node.output[0]
            graph.node.remove(node)
        elif large.keys() & set(node.input):
            node.name = node_name(node)
            wide.append(node.name)
    options = {"max_finite_val": FP16_MAX, "keep_io_types": True, "node_block_list": wide}
    converted: onnx.ModelProto = convert_float_to_float16(model, **options)
    if kept:
        skip_round_trips(converted.graph, own_names)
    return converted


def _to_bf16(model: onnx.ModelProto, kept: Collection[str] = ()) -> None:
    """Like TensorRT's own flag, it narrows the heavy layers and leaves the rest in FP32."""
    inferred = onnx.shape_inference.infer_shapes(model).graph
    described = [*inferred.input, *inferred.value_info, *inferred.output]
    floats = {value.name for value in described if value.type.tensor_type.elem_type == TensorProto.FLOAT}
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    casts = []
    for node in model.graph.node:
        if (
            node.op_type in HEAVY_OPERATORS
            and (result := node.output[0]) in floats
            and node_name(node) not in kept
        ):
            for index, name in enumerate(node.input):
                node.input[index] = narrowed = name and f"{result}/bf16_input{index}"
                if name in weights:
                    values = numpy_helper.to_array(weights[name]).astype(_BF16)
                    model.graph.initializer.append(numpy_helper.from_array(values, narrowed))
                elif name:
                    casts.append(helper.make_node("Cast", [name], [narrowed], to=TensorProto.BFLOAT16))
            node.output[0] = f"{result}/bf16"
            casts.append(helper.make_node("Cast", node.output, [result], to=TensorProto.FLOAT))
    if not (casts or kept):
        raise ValueError(f"it has no FP32 {', '.join(HEAVY_OPERATORS)} node to narrow")
    model.graph.node.extend(casts)


def _add_qdq(model: onnx.ModelProto, batch: dict[str, Any], kept: Collection[str] = ()) -> None:
    """Symmetric, with float biases, which is the form that TensorRT takes. Scales come from `batch`.

    ONNX Runtime's quantizer is not used: it takes any initializer named `<tensor>_scale` for that tensor's
    scale, and so breaks models with normalisation layers.
    """
    graph = model.graph
    heavy = [node for node in graph.node if node.op_type in HEAVY_OPERATORS]
    if not heavy:
        raise ValueError(f"it has no {', '.join(HEAVY_OPERATORS)} node to quantize")
    heavy = [node for node in heavy if node_name(node) not in kept]
    values = _values(model, {name for node in heavy for name in node.input[:2]}, batch)
    weights = {tensor.name for tensor in graph.initializer}
    added: dict[tuple[str, int, str], str] = {}
    for node in heavy:
        # TensorRT 8 works it out only from weights that are a constant, which these no longer are.
        if node.op_type.startswith("Conv") and all(each.name != "kernel_shape" for each in node.attribute):
            node.attribute.append(helper.make_attribute("kernel_shape", values[node.input[1]].shape[2:]))
        for index, name in enumerate(node.input[:2]):
            if values[name].dtype != np.float32:
                raise ValueError(f"{name} is {values[name].dtype}, and only FP32 can be quantized")
            axis = output_channels(node, values[name].ndim) if index and name in weights else None
            # TensorRT fuses the pair of a weight into one layer, so tied weights get a pair for each.
            key = (name, index, node.output[0] if name in weights else "")
            if key not in added:
                others = tuple(each for each in range(values[name].ndim) if each != axis)
                step = np.abs(values[name]).max(axis=others, initial=1e-12) / _LARGEST[index]
                added[key] = _add_pair(graph, name, f"{name}/int8_{len(added)}", step, axis)
            node.input[index] = added[key]


def _values(model: onnx.ModelProto, names: set[str], batch: dict[str, Any]) -> dict[str, Any]:
    # A copy, which also keeps the weights: saving a large model moves them out of it.
    exposed = copy.deepcopy(model)
    graph = exposed.graph
    known = {t.name: numpy_helper.to_array(t) for t in graph.initializer if t.name in names} | batch
    hidden = names - known.keys() - {output.name for output in graph.output}
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in sorted(hidden))
    save(exposed, "exposed.onnx")
    # A large model must not be held a third time.
    del exposed, graph
    return known | onnxruntime_job.infer(plain_session("exposed.onnx"), batch)


def output_channels(node: onnx.NodeProto, rank: int) -> int | None:
    """The axis of a layer's weights that gets a scale for each index."""
    if node.op_type == "Conv" or int_attribute(node, "transB"):
        return 0
    return 1 if node.op_type == "ConvTranspose" or rank == 2 else None


def _add_pair(graph: onnx.GraphProto, source: str, name: str, step: Any, axis: int | None) -> str:
    scale = np.asarray(step, np.float32)
    if not np.isfinite(scale).all():
        raise ValueError(f"{source} is not finite on the calibration inputs")
    q, parameters = f"{name}/q", [f"{name}/scale", f"{name}/zero"]
    graph.initializer.append(numpy_helper.from_array(scale, parameters[0]))
    graph.initializer.append(numpy_helper.from_array(np.zeros(scale.shape, np.int8), parameters[1]))
    graph.node.append(helper.make_node("QuantizeLinear", [source, *parameters], [q], q, axis=axis))
    graph.node.append(helper.make_node("DequantizeLinear", [q, *parameters], [name], name, axis=axis))
    return name
