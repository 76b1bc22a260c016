"""Buries real faults of ONNX Runtime in trained models, and asks `harness layers` for the node.

    python benchmarks/verdicts/trained_models.py FOLDER /usr/share/sounds/alsa
    python benchmarks/first_wrong_node.py FOLDER [faults|healthy|unseen_faults|unseen_healthy] [NAME...]

Each fault is a side branch: it reads one of the model's tensors, and its result is added back to that tensor.
"""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime

sys.path.insert(0, str(Path(__file__).parent.parent))
from harness import api
from tests.models import normal, parse, write_case

HEALTHY = ("bert", "mobilenet", "resnet", "whisper", "text_direction", "quantized_minilm")
PRECISIONS = {"fp32": {}, "fp16": {"precision": "fp16"}, "qdq": {"precision": "int8", "quantization": "qdq"}}
WEIGHTS = {
    **{"pads": [0, 0, 1, 1, 0, 0, 1, 1], "rows": [-1, 8], "two": np.full((1, 1, 1), 2.0), "thousand": 1000.0},
    **{"w": normal(8, 8), "vector": normal(8), "ones": np.ones(8), "gain": np.float16(1 + normal(8) / 4)},
    **{"kernel": normal(4, 4, 3, 3) / 6, "coarse": 0.5, "fine": 0.02, "middle": np.uint8(128)},
    **{"step": 0.05, "zero": np.int8(0), "large": np.int64(2**31 + 4096), "small": np.int64(3)},
    "eight": [8],
    "shift": np.float16(normal(8)),
}


class Fault(NamedTuple):
    release: str
    hosts: str
    """Models, each with a precision after a colon unless that is its own."""
    graph: str
    """From x, which is Nx4x8x8, to y. The right answer is the node named `wrong`."""


FAULTS = {
    "ConvTranspose pads the wrong side": Fault(
        "1.12.1",
        "mobilenet text_direction bert:fp16",
        '[wrong] y = ConvTranspose<auto_pad="SAME_UPPER", strides=[2,2]>(x, kernel)',
    ),
    "LayerNormalization with a large mean": Fault(
        "1.20.1", "bert whisper", "a = Add(x, thousand) [wrong] y = LayerNormalization(a, ones, vector)"
    ),
    "Max of large int64": Fault(
        "1.21.0",
        "resnet bert bert:qdq",
        """a = Cast<to=7>(x) b = Add(a, large) [wrong] c = Max(b, small) d = Equal(c, b)
        e = Cast<to=1>(d) y = Mul(e, x)""",
    ),
    "FP16 LayerNormalization on the second run": Fault(
        "1.18.1",
        "whisper mobilenet",
        "a = Cast<to=10>(x) [wrong] b = LayerNormalization(a, gain, shift) y = Cast<to=1>(b)",
    ),
    "fused Gemm takes an idle Transpose for a real one": Fault(
        "1.20.1",
        "resnet quantized_minilm",
        """a = Reshape(x, rows) b = Slice(a, start, eight) c = Transpose<perm=[0,1]>(b)
        [wrong] y = Gemm(a, c)""",
    ),
    "fused Pad and AveragePool": Fault(
        "1.20.1",
        "quantized_minilm mobilenet bert:qdq",
        "a = Pad(x, pads) [wrong] y = AveragePool<kernel_shape=[3,3]>(a)",
    ),
    "fused Pad and MaxPool": Fault(
        "1.20.1",
        "bert text_direction mobilenet:fp16",
        "a = Pad(x, pads) [wrong] y = MaxPool<kernel_shape=[2,2]>(a)",
    ),
    "fused MatMul and scale lose a dimension": Fault(
        "1.20.1",
        "whisper resnet",
        "a = Reshape(x, rows) b = MatMul(a, w) [wrong] c = Mul(b, two) y = Softmax<axis=1>(c)",
    ),
    "fused Conv and Q/DQ with float weights": Fault(
        "1.21.0",
        "mobilenet bert",
        """a = QuantizeLinear(x, step, zero) b = DequantizeLinear(a, step, zero) [wrong] c = Conv(b, kernel)
        d = QuantizeLinear(c, step, zero) y = DequantizeLinear(d, step, zero)""",
    ),
    "fused Transpose and MatMul by a vector": Fault(
        "1.32.0",
        "text_direction bert bert:fp16",
        "a = Transpose<perm=[0,1,3,2]>(x) [wrong] y = MatMul(a, vector)",
    ),
    "merged Casts skip the integer": Fault(
        "1.20.1", "resnet whisper resnet:qdq", "a = Cast<to=6>(x) [wrong] b = Cast<to=9>(a) y = Cast<to=1>(b)"
    ),
    "merged Q/DQ pairs skip the coarser": Fault(
        "1.32.0",
        "whisper text_direction",
        """a = QuantizeLinear(x, coarse, middle) [wrong] b = DequantizeLinear(a, coarse, middle)
        c = QuantizeLinear(b, fine, middle) y = DequantizeLinear(c, fine, middle)""",
    ),
}
# One more model for each fault, in the same order.
DETECTOR, RERANKER, PAGE = "text_detector", "quantized_reranker", "page_orientation"
FURTHER = (DETECTOR, RERANKER, PAGE, RERANKER, PAGE, DETECTOR, RERANKER, PAGE, PAGE, DETECTOR, PAGE, RERANKER)
# These take turns, two to a fault.
IN_TURN = (
    *("text_reader", "magika", "convnext", "vit", "efficientnet"),
    *("vit:fp16", "quantized_vit", "face_refiner", "efficientnet:qdq"),
)
# So do these. No rule of the search was set with them in view.
UNSEEN = (
    *("dinov2", "quantized_bert", "face_detector", "e5", "quantized_resnet"),
    *("face_detector:fp16", "quantized_landmarks"),
)
Place = tuple[str, str, float]
"""A fault's title, its host, and the share of the way through it."""


def bury(model: onnx.ModelProto, inputs: dict, fault: Fault, share: float) -> None:
    """After the Add or Conv that lies about this share of the way through the graph."""
    graph, outputs = model.graph, len(model.graph.output)
    nodes = [node for node in graph.node if node.op_type in ("Add", "Conv")]
    nodes = nodes[int(share * len(nodes)) :]
    graph.output.extend(onnx.ValueInfoProto(name=node.output[0]) for node in nodes)
    values = onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)[outputs:]
    del graph.output[outputs:]
    host, value = next(
        (n, v) for n, v in zip(nodes, values, strict=True) if v.size >= 1024 and v.min() > -1e4
    )
    text = f"""g (float source) => (float result) {{
        line = Reshape(source, flat) part = Slice(line, start, used) scaled = Div(part, size)
        x = Reshape(scaled, blocks) {fault.graph}
        made = Reshape(y, flat) long = Concat<axis=0>(made, filler) cut = Slice(long, start, end)
        shaped = Reshape(cut, shape) weighed = Mul(shaped, weight) result = Add(source, weighed) }}"""
    own = {"flat": [-1], "start": [0], "used": [value.size // 256 * 256], "end": [value.size]}
    own |= {"blocks": [-1, 4, 8, 8], "filler": np.zeros(value.size), "shape": value.shape}
    branch = parse(text, **own, size=value.std(), weight=value.std() / 2, **WEIGHTS)
    branch = onnx.compose.add_prefix(branch, "fault/").graph
    branch.node[-1].output[0], host.output[0] = host.output[0], "fault/source"
    place = list(graph.node).index(host) + 1
    for offset, node in enumerate(branch.node):
        graph.node.insert(place + offset, node)
    read = {name for node in branch.node for name in node.input}
    graph.initializer.extend(each for each in branch.initializer if each.name in read)


def ask(model: onnx.ModelProto, inputs: dict, release: str, **case: str) -> "api.LayerTrace":
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_case(Path(scratch, "case"), model, inputs, **case)
        settings = api.Settings(out=Path(scratch, "reports"), isolation="venv")
        return api.layers(folder, environment=f"onnxruntime={release}", settings=settings)


def load(name: str) -> tuple[onnx.ModelProto, dict]:
    folder = Path(sys.argv[1], name)
    return onnx.load(folder / "model.onnx"), dict(np.load(folder / "real.npz"))


def row(*words: object, trace: "api.LayerTrace") -> None:
    named = f"{trace.first.op_type}, span {len(trace.span)}" if trace.first else "none"
    wrong = f"{sum(bool(each.sort) for each in trace.layers)} of {len(trace.layers)} wrong"
    facts = (
        trace.nodes,
        trace.outcome,
        trace.ground,
        named,
        wrong,
        f"{trace.builds} builds",
        f"{trace.seconds:.0f} s",
    )
    print(*words, *facts, sep=" | ", flush=True)


def places() -> Iterator[Place]:
    for number, (title, fault) in enumerate(FAULTS.items()):
        shares = [each + 0.1 * (number % 4) for each in (0.1, 0.5, 0.6)]
        yield from ((title, *each) for each in zip(fault.hosts.split(), shares, strict=False))
        yield title, FURTHER[number], 0.25 + 0.05 * number
    yield from places_in_turn(IN_TURN)


def places_in_turn(hosts: tuple[str, ...]) -> Iterator[Place]:
    for number, title in enumerate(each for each in FAULTS for _ in range(2)):
        yield title, hosts[number % len(hosts)], 0.1 + 0.03 * (7 * number % 24)


def faults(chosen: Iterable[Place], names: list[str]) -> None:
    found = []
    for title, host, share in chosen:
        if names and not any(name in f"{title} {host}" for name in names):
            continue
        name, _, precision = host.partition(":")
        model, inputs = load(name)
        bury(model, inputs, FAULTS[title], share)
        trace = ask(model, inputs, FAULTS[title].release, **PRECISIONS[precision or "fp32"])
        named = trace.first and trace.first.node
        found.append("right" if named == "fault/wrong" else "ANOTHER" if named else "MISSED")
        row(found[-1], title, host, trace=trace)
    print(f"The right node: {found.count('right')} of {len(found)}. Another: {found.count('ANOTHER')}")


def healthy(hosts: Iterable[str], names: list[str]) -> None:
    blamed = []
    for host in names or hosts:
        for precision, case in PRECISIONS.items() if "quantized" not in host else [("as it is", {})]:
            trace = ask(*load(host), "1.32.0", **case)
            blamed.append(trace.first is not None)
            row(host, precision, trace=trace)
    print(f"A node was named: {sum(blamed)} of {len(blamed)}")


PARTS = {
    "faults": partial(faults, places()),
    "healthy": partial(healthy, [*HEALTHY, *(host for host in IN_TURN if ":" not in host)]),
    "unseen_faults": partial(faults, places_in_turn(UNSEEN)),
    "unseen_healthy": partial(healthy, [host for host in UNSEEN if ":" not in host]),
}

if __name__ == "__main__":
    for part in sys.argv[2:3] or PARTS:
        PARTS[part](sys.argv[3:])
