"""Puts random errors into a graph, as large as an arithmetic's rounding, wherever that would round."""

import math
import random
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from harness.models.child.convert import output_channels
from harness.models.child.datasets import Array
from harness.models.child.graphs import constants_of, subgraphs
from harness.models.description import Rounding

_SUMS_OF_PRODUCTS = {
    *("Conv", "ConvTranspose", "DeformConv", "Gemm", "MatMul", "Einsum", "LSTM", "GRU", "RNN"),
    *("Attention", "MultiHeadAttention", "FusedConv", "FusedGemm", "FusedMatMul"),
}
_PLAIN_SUMS = {"ReduceSum", "ReduceMean", "CumSum", "GlobalAveragePool"}
# Each result is one of the values read, or a whole number.
EXACT = {
    *("Abs", "Cast", "CastLike", "Ceil", "CenterCropPad", "Clip", "Compress", "Concat", "Constant"),
    *("ConstantOfShape", "DepthToSpace", "Dropout", "Expand", "EyeLike", "Flatten", "Floor", "Gather"),
    *("GatherElements", "GatherND", "GlobalMaxPool", "Identity", "If", "Loop", "Max", "MaxPool", "MaxUnpool"),
    *("Min", "Neg", "OneHot", "Pad", "Range", "ReduceMax", "ReduceMin", "Relu", "Reshape", "ReverseSequence"),
    *("Round", "Scan", "Scatter", "ScatterElements", "ScatterND", "SequenceAt", "Sign", "Slice"),
    *("SpaceToDepth", "Split", "Squeeze", "Tile", "TopK", "Transpose", "Trilu", "Unique", "Unsqueeze"),
    *("Where", "DequantizeLinear", "DynamicQuantizeLinear", "Hardmax", "ConcatFromSequence"),
}
# With these, models work out sizes and indices in floats. The least error would make 6 into 5.
_EXACT_ON_SIZES = {"Add", "Sub", "Mul", "Div", "Mod", "Pow", "Sqrt", "CumSum", "ReduceSum", "ReduceProd"}
# Their other inputs are settings.
_ONE_OPERAND = {"Resize", "Upsample", "Pow", "QuantizeLinear", "DynamicQuantizeLinear"}
# Below the least normal number, FP16 has only steps of one size.
_FP16_UNIT, _FP16_NORMAL, _FP16_STEP = 2.0**-11, 2.0**-14, 2.0**-24
_HALF_UNITS: dict[int, float] = {TensorProto.FLOAT16: _FP16_UNIT, TensorProto.BFLOAT16: 2.0**-8}
FLOATS = {TensorProto.FLOAT, *_HALF_UNITS}
# A value on the edge of a step may round either way, and each such flip causes more. This is well above
# FP32's own error, so that every value that could flip does so in about half of the runs.
_BEFORE_A_QUANTIZER = 2.0**-13
# A tensor core rounds its sum after every 16 products, and that sum has half its final energy on average.
_PRODUCTS_PER_ROUNDING = 32
_USUAL_PRODUCTS = 256
# ONNX Runtime has no kernel for RandomUniform from this opset on.
_NO_RANDOM_OPERATORS = 22
_SMALL = 1 << 14


def dither_input(array: Array, unit: float, chance: np.random.Generator) -> Array:
    """Inputs are rounded only on their way into half precision. Whole numbers may be sizes, and stay."""
    if array.dtype != np.float32 or unit < _FP16_UNIT:
        return array
    factors = 1 + unit * (2 * chance.random(array.shape, np.float32) - 1)
    return np.where(array == np.rint(array), array, array * factors).astype(np.float32)


class Dither:
    """Multiplies tensors by 1 plus a little, in any opset from 7. `gain` multiplies every error."""

    def __init__(self, types: dict[str, int], opset: int, rounding: Rounding, gain: float, seed: int) -> None:
        self._types, self._opset, self._rounding, self._gain = types, opset, rounding, gain
        self._seeds = random.Random(seed)
        self._nodes: list[onnx.NodeProto] = []
        self._count = 0
        self._steps: dict[str, str] = {}
        """The scale of each tensor that a DequantizeLinear gives."""

    def rewrite(self, graph: onnx.GraphProto, constants: dict[str, TensorProto], data: set[str]) -> None:
        """`data` has the floats that are no sizes."""
        constants = constants | constants_of(graph)
        given = {value.name for value in graph.input if value.name not in constants}
        data = {name for name in data | given if self._types.get(name) in FLOATS}
        outer, self._nodes = self._nodes, []
        for node in graph.node:
            for inner in subgraphs(node):
                self.rewrite(inner, constants, data)
            is_data = not data.isdisjoint(node.input)
            rounds = node.op_type not in EXACT and (is_data or node.op_type not in _EXACT_ON_SIZES)
            if is_data or rounds or node.op_type in ("DequantizeLinear", "If", "Loop", "Scan"):
                data.update(name for name in node.output if self._types.get(name) in FLOATS)
            if node.op_type == "DequantizeLinear" and _is_plain(constants.get(node.input[1])):
                self._steps[node.output[0]] = node.input[1]
            if node.op_type.endswith("QuantizeLinear") or node.op_type.startswith("QLinear"):
                self._before_quantizer(node, constants, is_given=node.input[0] in given)
            elif rounds and data.intersection(node.output):
                self._around(node, constants)
            else:
                self._nodes.append(node)
        nodes, self._nodes = self._nodes, outer
        del graph.node[:]
        graph.node.extend(nodes)

    def _before_quantizer(
        self, node: onnx.NodeProto, constants: dict[str, TensorProto], is_given: bool
    ) -> None:
        # An input is the same everywhere, and only its division by the scale may differ.
        unit = 2.0**-22 if is_given and not node.op_type.startswith("QLinear") else _BEFORE_A_QUANTIZER
        for index, name in self._operands(node):
            # Weights are rounded alike by every runtime. Between integers, only the scales can be moved.
            if name not in constants or node.op_type.startswith("QLinear"):
                node.input[index] = self._scaled(name, unit)
        self._nodes.append(node)

    def _around(self, node: onnx.NodeProto, constants: dict[str, TensorProto]) -> None:
        how, is_sum = self._rounding, node.op_type in _SUMS_OF_PRODUCTS
        unit = max(how.value, _HALF_UNITS.get(self._types.get(node.output[0], 0), 0))
        # Half of a sum's error goes with its terms, which may cancel, and half with its result.
        summing = 0.0
        if (is_sum or node.op_type in _PLAIN_SUMS) and (how.narrow_sums or unit < _FP16_UNIT):
            summing = unit * math.sqrt(_products(node, constants) / _PRODUCTS_PER_ROUNDING / 2)
        if (
            node.op_type in ("Conv", "Gemm")
            and any(node.input[2:])
            and self._steps.keys() >= {*node.input[:2]}
        ):
            # An integer kernel rounds the bias to a multiple of its operands' steps.
            steps = (self._cast(self._steps[name], TensorProto.FLOAT) for name in node.input[:2])
            error = self._add("Mul", self._add("Mul", *steps), self._random(node.input[2], 0, 0.5))
            node.input[2] = self._apply("Add", node.input[2], error)
        if not unit:
            self._nodes.append(node)
            return
        # Such a convolution is no product of matrices, so no tensor core takes it in TF32.
        operand = 0 if _is_depthwise(node, constants) and not how.is_calibrated else how.operand
        for index, name in self._operands(node):
            own = max(unit, operand) if is_sum else unit
            if name in constants:
                shape = _one_channel(node, index, constants[name]) if is_sum else None
                node.input[index] = self._weight(name, constants[name], own, shape, unit == _FP16_UNIT)
            elif is_sum and how.is_calibrated:
                node.input[index] = self._quantized(name)
            elif is_sum:
                node.input[index] = self._scaled(name, math.hypot(operand, summing))
            else:
                node.input[index] = self._scaled(name, summing)
        self._nodes.append(node)
        for index, name in enumerate(node.output):
            if self._types.get(name) in FLOATS:
                node.output[index] = result = self._name(self._types[name])
                if node.op_type == "Sigmoid":
                    # It is often computed as (1 + tanh) / 2, which loses small values.
                    result = self._apply("Add", result, self._random(result, 0, unit / 2))
                if is_sum and how.is_calibrated:
                    result = self._quantized(result)
                self._scaled(result, math.hypot(unit, summing))
                self._nodes[-1].output[0] = name

    def _weight(
        self, name: str, tensor: TensorProto, unit: float, shape: list[int] | None, is_fp16: bool
    ) -> str:
        if math.prod(tensor.dims) <= _SMALL:
            sizes = np.abs(numpy_helper.to_array(tensor).astype(np.float32))
            if (sizes == np.rint(sizes)).all():
                return name
            if is_fp16 and ((sizes > 0) & (sizes < _FP16_NORMAL)).mean() > 0.1:
                # Such as an epsilon, or the variances of a BatchNormalization.
                name = self._apply("Add", name, self._random(name, _FP16_STEP / 2, _FP16_STEP))
        return self._scaled(name, unit, shape)

    def _operands(self, node: onnx.NodeProto) -> list[tuple[int, str]]:
        names = node.input[:1] if node.op_type in _ONE_OPERAND else node.input
        return [(index, name) for index, name in enumerate(names) if self._types.get(name) in FLOATS]

    def _scaled(self, name: str, unit: float, shape: list[int] | None = None) -> str:
        return self._apply("Mul", name, self._random(name, 1, unit, shape)) if unit else name

    def _random(self, like: str, middle: float, unit: float, shape: list[int] | None = None) -> str:
        reach, seed = unit * self._gain, self._seeds.randrange(1 << 20, 1 << 24)
        # A model with no opset of its own gets the newest.
        if 0 < self._opset < _NO_RANDOM_OPERATORS:
            bounds = {"low": float(middle - reach), "high": float(middle + reach), "seed": float(seed)}
            if shape is None:
                return self._add("RandomUniformLike", like, dtype=TensorProto.FLOAT, **bounds)
            return self._add("RandomUniform", shape=shape, **bounds)
        # A coin's toss with the same variance. Dropout doubles what it keeps.
        reach /= math.sqrt(3)
        dims = self._add("Shape", like) if shape is None else self._constant(shape, np.int64)
        steps = self._add(
            "ConstantOfShape", dims, value=numpy_helper.from_array(np.full(1, reach, np.float32))
        )
        tossed = self._add("Dropout", steps, self._constant(0.5), self._constant(True, np.bool_), seed=seed)
        return self._add("Add", tossed, self._constant(middle - reach))

    def _quantized(self, name: str) -> str:
        """To 255 steps, as by a calibrator that cuts off anything up to the upper half of the range."""
        wide = self._cast(name, TensorProto.FLOAT)
        largest = self._add("Add", self._add("ReduceMax", self._add("Abs", wide)), self._constant(1e-30))
        bound = self._add("Mul", largest, self._random(largest, 0.75, 0.25 / self._gain))
        step = self._add("Mul", bound, self._constant(self._gain / 127))
        # Max and Min could not broadcast before opset 8, and Round came with 11.
        over, under = (self._add("Relu", self._add("Sub", x, bound)) for x in (wide, self._add("Neg", wide)))
        steps = self._add("Div", self._add("Add", self._add("Sub", wide, over), under), step)
        whole = self._add("Floor", self._add("Add", steps, self._constant(0.5)))
        return self._cast(self._add("Mul", whole, step), self._types[name])

    def _apply(self, operator: str, name: str, other: str) -> str:
        return self._cast(self._add(operator, self._cast(name, TensorProto.FLOAT), other), self._types[name])

    def _cast(self, name: str, to: int) -> str:
        if self._types[name] != to:
            self._types[name := self._add("Cast", name, to=to)] = to
        return name

    def _constant(self, value: Any, dtype: type = np.float32) -> str:
        return self._add("Constant", value=numpy_helper.from_array(np.array(value, dtype)))

    def _add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [self._name(TensorProto.FLOAT)], **attributes))
        return str(self._nodes[-1].output[0])

    def _name(self, kind: int) -> str:
        self._count += 1
        self._types[name := f"harness/noise/{self._count}"] = kind
        return name


def _products(node: onnx.NodeProto, constants: dict[str, TensorProto]) -> int:
    """How many make up one result."""
    weights = constants.get(node.input[1]) if node.op_type in _SUMS_OF_PRODUCTS else None
    shape = weights and _one_channel(node, 1, weights)
    return math.prod(shape) if shape else _USUAL_PRODUCTS


def _is_depthwise(node: onnx.NodeProto, constants: dict[str, TensorProto]) -> bool:
    weights = constants.get(node.input[1]) if node.op_type == "Conv" else None
    is_grouped = any(each.name == "group" and each.i > 1 for each in node.attribute)
    return is_grouped and weights is not None and weights.dims[1] == 1


def _one_channel(node: onnx.NodeProto, index: int, weights: TensorProto) -> list[int] | None:
    """The shape of one output channel's weights. Drawing errors for just these is enough, and far quicker."""
    axis = output_channels(node, len(weights.dims))
    if index != 1 or axis is None or node.op_type == "Einsum":
        return None
    return [1 if each == axis else size for each, size in enumerate(weights.dims)]


def _is_plain(scale: TensorProto | None) -> bool:
    """One for the tensor or for each channel, and not for each block."""
    return scale is not None and len(scale.dims) < 2
