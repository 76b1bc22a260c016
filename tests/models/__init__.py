"""Small models with known histories, and a helper that writes a case around one."""

import json
import sys

import numpy as np
import onnx
from onnx import helper, numpy_helper

HOST = f"interpreter={sys.executable},runtime=onnxruntime"
"""The ONNX Runtime that the tests themselves have: nothing to install."""


def parse(graph, opset=13, ir_version=7, **weights):
    model = onnx.parser.parse_model(f'<ir_version: {ir_version}, opset_import: ["": {opset}]> {graph}')
    for name, value in weights.items():
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    return model


def normal(*shape):
    return np.random.RandomState(sum(shape)).standard_normal(shape)


def write_case(folder, model=None, inputs=None, **settings):
    """`settings` are the keys of case.yaml."""
    folder.mkdir(parents=True, exist_ok=True)
    if model is not None:
        onnx.save(model, folder / "model.onnx")
        settings.setdefault("model", "model.onnx")
    if inputs is not None:
        np.savez(folder / "inputs.npz", **inputs)
        settings["inputs"] = "inputs.npz"
    (folder / "case.yaml").write_text(json.dumps(settings, indent=1))
    return folder


def script_case(folder, source, **settings):
    """A `command` case that runs this Python source."""
    write_case(folder, command=["python", "repro.py"], **settings)
    (folder / "repro.py").write_text(source)
    return folder


def healthy():
    """Right in every release of every runtime. Its batch is dynamic."""
    graph = "g (float[n,4,8,8] x) => (float[n,8,6,6] y) { c = Conv(x, w) y = Relu(c) }"
    return parse(graph, 11, 6, w=normal(8, 4, 3, 3) / 6)


def fixed_batch_reshape():
    """Valid only at batch 1, though its input says otherwise."""
    graph = "g (float[n,4,2] x) => (float[n,3] y) { flat = Reshape(x, shape) y = MatMul(flat, w) }"
    return parse(graph, 11, 6, shape=[1, 8], w=normal(8, 3))


def pad_average_pool():
    """ONNX Runtime: wrong border values in 1.20.0 and 1.20.1, with graph optimisation on."""
    graph = """g (float[1,3,6,6] x) => (float[1,3,6,6] y) {
        padded = Pad(x, pads) y = AveragePool<kernel_shape=[3,3]>(padded) }"""
    return parse(graph, 11, 6, pads=[0, 0, 1, 1, 0, 0, 1, 1])


def normalized_residual():
    """ONNX Runtime: in FP16, right once and then wrong, from 1.14.1 to 1.18.1."""
    graph = """g (float16[1,8,8] x) => (float16[1,8,8] y) {
        normal = LayerNormalization(x, gain, shift) mixed = MatMul(normal, w) y = Add(mixed, x) }"""
    weights = {"gain": 1 + normal(8) / 4, "shift": normal(8), "w": normal(8, 8) / 3}
    return parse(graph, 17, 8, **{name: value.astype(np.float16) for name, value in weights.items()})


def matmul_batchnorm():
    """ONNX Runtime: an error at build from 1.17.0 to 1.20.1, with graph optimisation on."""
    graph = """g (float[2,5,7] x) => (float[2,5,5] y) {
        product = MatMul(x, w) y = BatchNormalization(product, scale, shift, mean, variance) }"""
    return parse(
        graph, 15, 8, w=normal(7, 5), scale=np.ones(5), shift=normal(5), mean=normal(5), variance=np.ones(5)
    )


def empty_einsum():
    """ONNX Runtime: SIGFPE at inference until 1.24.4."""
    graph = """g (float[0,4,3] a, float[0,3,2] b) => (float[0,4,2] y) {
        y = Einsum<equation="bij,bjk->bik">(a, b) }"""
    return parse(graph, 12)


def endless_loop():
    """Never finishes, in any release. Give its case `reference: none`."""
    graph = """g (float[1] x) => (float[1] y) {
        y = Loop(forever, yes, x) <body = body (int64 i, bool go, float[1] a) => (bool again, float[1] b) {
            again = Identity(go) b = Neg(a) }> }"""
    return parse(graph, forever=np.int64(2**62), yes=True)


def int8_add():
    """TensorRT-RTX: fails to build in 1.4, and builds from 1.5."""
    return parse("g (int8[4] a, int8[4] b) => (int8[4] y) { y = Add(a, b) }", 14)


def shared_attention():
    """TensorRT-RTX: the builder segfaults in 1.4 and 1.7, and works in 1.5 and 1.6."""
    value = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT16, [1, 2, 8, 16]) for name in "xy"]
    graph = helper.make_graph(
        [helper.make_node("Attention", ["x", "x", "x"], ["y"])], "g", value[:1], value[1:]
    )
    return helper.make_model(graph, ir_version=11, opset_imports=[helper.make_opsetid("", 23)])


def overflowing_norm():
    """In FP16 the squares and their mean overflow."""
    model = parse(
        """g (float[2048,1024] x) => (float[2048,1024] y) {
            a = MatMul(x, w) squared = Mul(a, a) mean = ReduceMean<axes=[-1]>(squared) root = Sqrt(mean)
            normed = Div(a, root) y = MatMul(normed, v) }""",
        w=normal(1024, 1024) * 30,
        v=normal(1024, 1024),
    )
    for node in model.graph.node:
        node.name = node.output[0]
    return model
