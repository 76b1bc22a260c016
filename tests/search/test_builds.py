"""What a workaround spends, and what it trusts. No builder runs without a GPU, so this one is scripted."""

import random

import pytest

from harness.formats.environment import parse_environment
from harness.formats.matrix import load_case
from harness.formats.outcomes import Outcome, Stage
from harness.formats.results import Difference, ShapeResult
from harness.models.precisions import Narrowed
from harness.report.answer import tell
from harness.report.remedies import python_lines
from harness.search.workaround import find_workarounds
from tests import models
from tests.search.builders import ScriptedBuilder
from tests.search.histories import make_cell

NODES = [f"node{number}" for number in range(50)]
CHAIN = NODES[20:23]
HARMFUL, HARMLESS = Narrowed(NODES, CHAIN, CHAIN, frozenset("y")), Narrowed(NODES, CHAIN)


class Builder(ScriptedBuilder):
    """`is_right` takes the variant, the nodes held in FP32, and how it was built: fresh, kept or cached."""

    def __init__(self, is_right, nodes):
        self.is_right, self.nodes, self.ways, self.earlier = is_right, nodes, [], 0

    def probe(self, variant, environment, **_):
        self.earlier = 0
        if environment.get("runtime") == "trtexec":
            return make_cell("skipped")
        return self.build(variant, "fresh")

    def trial(self, variant, environment, *, timings):
        earlier, self.earlier = self.earlier, self.earlier + 1
        way = "cached" if timings else "kept" if earlier else "fresh"
        return self.build(variant, way).replace(earlier_cells=earlier, has_borrowed_timings=timings)

    def build(self, variant, way):
        self.ways.append(way)
        held = {
            name
            for name in NODES
            if name in variant.options.precisions_by_node or f"'{name}'" in variant.lines
        }
        is_right = variant.precision == "fp32" or self.is_right(variant, held, way)
        outcome, differences = (
            ("pass", []) if is_right else ("mismatch", [Difference(output="y", sort="nan")])
        )
        shape = ShapeResult(inputs={}, outcome=outcome, differences=differences, latency_ms=1)
        stack = {"runtime": "tensorrt", "versions": {"tensorrt": "8.6.0"}, "gpu": "H100"}
        told = {"stage": "compare", "reference": "ok", "applied": {"route": "flag"}, "shapes": [shape]}
        return make_cell(outcome, signature=None if is_right else "X", **stack, **told)

    def narrowed_nodes(self, variant, route):
        return self.nodes

    def held_layers(self, variant):
        return variant.options.precisions_by_node


@pytest.fixture
def search(tmp_path):
    variants = load_case(models.write_case(tmp_path / "case", models.healthy(), precision="fp16")).variants()

    def run(is_right, nodes=HARMLESS, keys=("layer_precisions",)):
        builder, stack = Builder(is_right, nodes), parse_environment("tensorrt=8.6.0")
        finding = tell(find_workarounds(builder, variants, stack, python_lines, keys=keys))
        assert finding.builds == len(builder.ways)
        return finding, builder.ways

    return run


def test_an_overflow_that_the_cpu_shows_takes_three_fresh_builds(search):
    finding, ways = search(lambda variant, held, way: held >= set(CHAIN), HARMFUL)
    (remedy,) = finding.workarounds
    assert (remedy.layers, remedy.lines_run, remedy.latency_ratio) == (CHAIN, ["api"], 1)
    assert (ways, finding.confidence) == (["fresh"] * 3, None)


def test_an_overflows_layers_are_named_where_the_answer_leads_with_another_remedy(search, monkeypatch):
    build = Builder.build

    def slow_if_held(self, variant, way):
        cell = build(self, variant, way)
        cell.shapes[0].latency_ms = 2 if variant.precision == "fp16" else 1
        return cell

    monkeypatch.setattr(Builder, "build", slow_if_held)
    finding, _ = search(lambda variant, held, way: held >= set(CHAIN), HARMFUL, keys=())
    assert finding.workarounds[0].settings == {"precision": "fp32"}
    assert "beyond FP16 in node20, node21 and node22: on the CPU" in finding.answer


def test_settings_that_would_only_dodge_an_overflow_are_not_tried(search):
    finding, _ = search(lambda variant, held, way: bool(variant.changes or held), HARMFUL, keys=())
    assert [list(each.settings) for each in finding.workarounds] == [["layer_precisions"], ["precision"]]


def test_an_overflow_that_is_not_the_whole_fault_gets_the_full_search(search):
    finding, _ = search(lambda variant, held, way: held >= {*CHAIN, "node40"}, HARMFUL)
    assert finding.workarounds[0].layers == [*CHAIN, "node40"]
    assert finding.confidence >= 0.99


def test_only_the_fault_and_the_answer_need_fresh_processes(search):
    finding, ways = search(lambda variant, held, way: "node7" in held)
    assert finding.workarounds[0].layers == ["node7"]
    assert finding.confidence >= 0.99
    # The fault, the cure, its lines, and the first of each series of trials.
    assert ways.count("fresh") == 5
    assert ways[-4:] == ["fresh", "fresh", "fresh", "kept"]


@pytest.mark.parametrize("hiding", [{"cached"}, {"cached", "kept"}], ids=["timings", "process"])
def test_shortcuts_that_hide_the_fault_are_given_up(search, hiding):
    finding, _ = search(lambda variant, held, way: "node7" in held or way in hiding)
    assert (finding.workarounds[0].layers, finding.failure_rate) == (["node7"], 1)


@pytest.mark.parametrize(
    ("key", "hiding"), [("fold_constants", "cached"), ("layer_precisions", "cached"), ("workspace", "kept")]
)
def test_a_remedy_that_the_shortcuts_hide_is_found(search, key, hiding):
    finding, _ = search(
        lambda variant, held, way: bool(variant.changes or held) and way != hiding, keys=[key]
    )
    assert finding.status == "found"
    assert finding.confidence >= 0.99


def test_a_cure_by_fp32_does_not_hide_that_one_layer_would_do(search):
    finding, _ = search(lambda variant, held, way: "node7" in held and way != "cached", keys=())
    assert finding.workarounds[0].layers == ["node7"]


def test_wrong_outputs_in_a_used_process_do_not_stand_for_an_error(search, monkeypatch):
    def build(self, variant, way):
        cell = real(self, variant, way)
        error = {"outcome": Outcome.ERROR, "stage": Stage.BUILD, "signature": "E", "shapes": []}
        return cell.replace(**error) if cell.failed and way == "fresh" else cell

    real = Builder.build
    monkeypatch.setattr(Builder, "build", build)
    finding, ways = search(lambda variant, held, way: variant.options.tf32 is False, keys=["tf32"])
    assert (finding.status, ways[-3:]) == ("found", ["fresh"] * 3)


def test_nothing_helps_only_after_a_fresh_build_of_each_setting(search):
    fresh = set()

    def is_right(variant, held, way):
        if way == "fresh":
            fresh.add(variant.options.opset)
        return False

    assert search(is_right, keys=["opset"])[0].status == "not_fixed"
    assert fresh == {None, 13, 17, 21}


def test_settings_that_steer_the_builder_never_borrow_its_timings(search):
    def is_right(variant, held, way):
        return variant.options.tf32 is False and way != "cached"

    assert search(is_right, keys=["tf32"])[0].workarounds[0].settings == {"tf32": "false"}


def test_a_flaky_fault_beside_a_harmless_overflow_is_seldom_called_cured(search):
    chance = random.Random(0)
    findings = [search(lambda *_: chance.random() < 0.5)[0] for _ in range(40)]
    assert sum(bool(each.workarounds) for each in findings) <= 1
