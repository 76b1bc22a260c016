"""Real faults of ONNX Runtime that leave a model's outputs right."""

import itertools
import re

import numpy as np
import pytest

from harness import api
from harness.layers.pieces import cut_into_pieces
from tests.layers.test_marks import chain
from tests.models import HOST, normal, parse, write_case

POOL = "padded = Pad(a, pads) [wrong] b = AveragePool<kernel_shape=[3,3]>(padded)"
WEIGHTS = {"pads": [0, 0, 1, 1, 0, 0, 1, 1], "w": normal(4, 4, 1, 1) / 2, "step": 0.05, "zero": np.int8(0)}
WEIGHTS |= {"faint": 1e-7, "slight": 0.02}


@pytest.fixture
def layers(tmp_path, settings):
    def run(nodes, environment, **more):
        weights = {
            name: value for name, value in (WEIGHTS | more).items() if re.search(rf"\b{name}\b", nodes)
        }
        model = parse(f"g (float[1,4,8,8] x) => (float[1,4,8,8] y) {{ {nodes} }}", 17, 8, **weights)
        folder = write_case(tmp_path / "case", model, {"x": np.float32(normal(1, 4, 8, 8))})
        trace = api.layers(folder, environment=environment, settings=settings)
        assert trace.outcome != "mismatch"
        return trace

    return run


def repeated(count, nodes):
    """From x to a."""
    names = ["x", *(f"t{number}" for number in range(count - 1)), "a"]
    return " ".join(nodes.format(x=names[n], y=names[n + 1]) for n in range(count))


def quantized(source, result):
    return (
        f"q{result} = QuantizeLinear({source}, step, zero) {result} = DequantizeLinear(q{result}, step, zero)"
    )


def test_a_fusion_is_named_though_later_nodes_damp_its_error(layers):
    nodes = f"{repeated(12, '{y} = Sin({x})')} {POOL} c = Sin(b) d = Sin(c) e = Mul(d, faint) y = Add(e, x)"
    trace = layers(nodes, "onnxruntime=1.20.1")
    assert (trace.first.node, trace.ground, trace.hiding) == ("wrong", "fusion", ["padded"])
    assert (trace.is_inner_only, trace.layers[0].place) == (True, 0)


def test_a_fusion_is_named_though_earlier_noise_hides_its_error(layers):
    # Each of these multiplies the rounding errors before it.
    noisy = repeated(15, "m{y} = Mul({x}, gain) {y} = Sin(m{y})")
    trace = layers(f"{noisy} {POOL} c = Mul(b, slight) y = Add(c, a)", "onnxruntime=1.20.1", gain=4.0)
    assert (trace.first.node, trace.ground) == ("wrong", "fusion")


def test_a_node_that_is_wrong_only_beside_its_neighbours_is_named(layers):
    """Between two Q/DQ pairs, 1.21.0 quantizes a Conv's float weights."""
    nodes = (
        f"{quantized('x', 'a')} [wrong] b = Conv(a, w) {quantized('b', 'c')} d = Mul(c, faint) y = Add(d, x)"
    )
    trace = layers(nodes, "onnxruntime=1.21.0")
    assert (trace.first.node, trace.ground, trace.is_inner_only) == ("wrong", "node", True)


def test_an_error_that_the_next_node_drops_names_no_node(layers):
    """The bias of a dead channel overflows when the runtime quantizes it, and stays below zero."""
    conv = "k = DequantizeLinear<axis=0>(kernel, scales, zeros) b = Conv(a, k, bias) c = Relu(b)"
    own = {"kernel": np.int8(40 * normal(4, 4, 1, 1)), "scales": [0.01, 0.01, 0.01, 1e-9]}
    own |= {"zeros": np.zeros(4, np.int8), "bias": [0, 0, 0, -1.0]}
    trace = layers(f"{quantized('x', 'a')} {conv} {quantized('c', 'd')} y = Sin(d)", HOST, **own)
    assert (trace.first, [each.output for each in trace.layers if each.sort]) == (None, ["b"])


def test_a_quantized_node_is_not_cut_from_its_quantized_input(layers):
    """On a float input, ONNX Runtime would give it a kernel that rounds that input."""
    layer = "b = Reshape(a, lines) k = DequantizeLinear(kernel, step, zero) c = MatMul(b, k) d = Sin(c)"
    own = {"kernel": np.int8(3 * normal(64, 64)), "lines": [4, 64], "square": [1, 4, 8, 8]}
    trace = layers(f"{quantized('x', 'a')} {layer} e = Sin(d) f = Sin(e) y = Reshape(f, square)", HOST, **own)
    assert (trace.first, trace.ground) == (None, "right")


@pytest.mark.parametrize(("length", "fused"), [(8, 2), (50, 12), (301, 12)])
def test_every_short_run_of_nodes_is_whole_in_a_piece_and_those_of_a_build_lie_apart(length, fused):
    graph = chain(length)
    builds = cut_into_pieces(graph, graph.producers)
    pieces = [set(piece.nodes) for build in builds for piece in build]
    for start in range(length - fused + 1):
        assert any(piece.issuperset(range(start, start + fused)) for piece in pieces)
    for build in builds:
        for earlier, later in itertools.pairwise(build):
            assert not {each for index in later.nodes for each in graph.parents(index)} & set(earlier.nodes)
