"""Puts faults into trained models. By ONNX's rules each model still computes what it did."""

import math
import os

import numpy as np
import onnx
from onnx import helper, numpy_helper

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

FP16_MAX = 65504


class Trained:
    """A model with its real inputs, to which its shapes are fixed."""

    def __init__(self, folder):
        self.model, self.inputs = onnx.load(folder / "model.onnx"), dict(np.load(folder / "real.npz"))
        self._right = self.run()

    @property
    def graph(self):
        return self.model.graph

    def run(self, *tensors):
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in tensors)
        session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
        names = [each.name for each in session.get_outputs()]
        return dict(zip(names, session.run(None, self.inputs), strict=True))

    def start_at(self, name):
        """Leaves out all that comes before the node's first input."""
        (tensor,) = [node.input[0] for node in self.graph.node if node.name == name]
        self.inputs, whole = {tensor: self.run(tensor)[tensor]}, onnx.shape_inference.infer_shapes(self.model)
        self.model = onnx.utils.Extractor(whole).extract_model([tensor], list(self._right))

    def write(self, case, precision, batch=None):
        for name, array in self.run().items():
            np.testing.assert_allclose(array, self._right[name], rtol=1e-2, atol=1e-3)
        if batch:
            self.inputs = {name: np.resize(x, (batch, *x.shape[1:])) for name, x in self.inputs.items()}
        del self.graph.value_info[:]
        self._declare(self.graph.input, self.inputs)
        for value in self.graph.output:
            value.type.tensor_type.ClearField("shape")
        self._declare(self.graph.output, expected := self.run())
        onnx.checker.check_model(self.model)
        onnx.save(self.model, case / "model.onnx")
        np.savez(case / "inputs.npz", **self.inputs)
        np.savez(case / "expected.npz", **expected)
        (case / "case.yaml").write_text(f"model: model.onnx\ninputs: inputs.npz\nprecision: {precision}\n")
        print(
            f"case: {len(self.graph.node)} nodes, inputs {[x.shape for x in self.inputs.values()]}",
            flush=True,
        )

    def scale_weights(self):
        """A convolution's weights are multiplied by a power of two, and the next one's divided by it."""
        weights, pairs = {each.name: each for each in self.graph.initializer}, []
        for first in (node for node in self.graph.node if node.op_type == "Conv"):
            relu = self._only_reader(first, "Relu", "PRelu")
            if relu and (second := self._only_reader(relu, "Conv")):
                pairs.append((first, second))
        values, middle = self.run(*(second.input[0] for _, second in pairs)), len(pairs) // 2
        for first, second in pairs[middle:] + pairs[:middle]:
            # The weights themselves must still fit.
            largest = max(np.abs(numpy_helper.to_array(weights[name])).max() for name in first.input[1:])
            factor = 2.0 ** math.floor(math.log2(FP16_MAX / largest))
            if (peak := values[second.input[0]].max() * factor) > 1.5 * FP16_MAX:
                for name, by in (
                    dict.fromkeys(first.input[1:], factor) | {second.input[1]: 1 / factor}
                ).items():
                    scaled = numpy_helper.to_array(weights[name]) * np.float32(by)
                    weights[name].CopyFrom(numpy_helper.from_array(scaled, name))
                print(f"fault: values up to {peak:.3g} between {first.name} and {second.name}")
                return
        raise SystemExit("This model has no Conv, Relu and Conv that can be made to overflow.")

    def scale_norm(self):
        """Spells out each LayerNormalization, as before opset 17, and scales the first one's input."""
        norms = [node for node in self.graph.node if node.op_type == "LayerNormalization"]
        for norm, factor in zip(norms, [1024.0] + [1.0] * (len(norms) - 1), strict=True):
            add, x = self._inserter(norm), norm.input[0]
            epsilon = helper.get_node_attr_value(norm, "epsilon") * factor**2
            x = add("Mul", x, np.float32(factor)) if factor > 1 else x
            centred = add("Sub", x, add("ReduceMean", x, axes=[-1]))
            variance = add("ReduceMean", add("Pow", centred, np.float32(2)), axes=[-1])
            normed = add("Div", centred, add("Sqrt", add("Add", variance, np.float32(epsilon))))
            shift = [add("Mul", normed, norm.input[1]), norm.input[2]]
            norm.CopyFrom(helper.make_node("Add", shift, norm.output, norm.name))
        print(f"fault: the squares in {norms[0].name}")

    def add_scatter(self):
        """Adds zeros to the first sample. TensorRT 8 ignores the reduction, and so erases it."""
        node, shape = self._middle()
        zeros = np.zeros((1, *shape[1:]), np.float32)
        node.input[0] = self._inserter(node)(
            "ScatterND", node.input[0], np.array([[0]]), zeros, reduction="add"
        )

    def add_det(self):
        """TensorRT has no such operator."""
        node, _ = self._middle()
        add, x = self._inserter(node), node.input[0]
        det = add("Reshape", add("Det", add("GlobalAveragePool", x)), np.array([0, 0, 1, 1]))
        node.input[0] = add("Add", x, add("Mul", det, np.float32(0)))

    def _middle(self):
        convolutions = [node for node in self.graph.node if node.op_type == "Conv"]
        node = convolutions[len(convolutions) // 2]
        print(f"fault: before {node.name}")
        return node, self.run(node.input[0])[node.input[0]].shape

    def _only_reader(self, maker, *operators):
        readers = [node for node in self.graph.node if maker.output[0] in node.input]
        return readers[0] if len(readers) == 1 and readers[0].op_type in operators else None

    def _inserter(self, before):
        """A function that adds a node just before that one."""

        def add(operator, *inputs, **attributes):
            name, names = f"{before.name}/{operator}_{len(self.graph.node)}", []
            for place, value in enumerate(inputs):
                names.append(value if isinstance(value, str) else f"{name}.{place}")
                if not isinstance(value, str):
                    self.graph.initializer.append(numpy_helper.from_array(np.asarray(value), names[-1]))
            node = helper.make_node(operator, names, [f"{name}_output"], name, **attributes)
            self.graph.node.insert(list(self.graph.node).index(before), node)
            return node.output[0]

        return add

    @staticmethod
    def _declare(values, arrays):
        for value in values:
            kind, shape = value.type.tensor_type.elem_type, arrays[value.name].shape
            value.CopyFrom(helper.make_tensor_value_info(value.name, kind, shape))
