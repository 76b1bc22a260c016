"""Faults that depend on the builder's choice. No builder runs without a GPU, so this one is scripted."""

import itertools
import json

import pytest

from harness.formats.environment import parse_environment
from harness.formats.matrix import load_case
from harness.report.answer import tell
from harness.report.remedies import python_lines
from harness.runner.replay import replay_bad_build
from harness.search.workaround import find_workarounds
from harness.verdict.judge import merge_attempts
from tests import models
from tests.search.builders import ScriptedBuilder
from tests.search.histories import make_cell

BAD, GOOD = "6:0x00000000000000ab/0badf00d", "6:0x0000000000000012/0badf00d"
STEADY = {f"conv{number}": "6:0x0000000000000007/00000001" for number in range(20)} | {
    "flat": "3:0x0/00000002"
}


class Builder(ScriptedBuilder):
    """It picks the tactics of conv7 in turn, among those that it may."""

    def __init__(self, *turns, obeys_lines=True):
        self.turns, self.obeys_lines, self.builds = itertools.cycle(turns), obeys_lines, []

    def probe(self, variant, environment=None, **_):
        self.builds.append(variant)
        options = variant.options
        tactic = json.loads(options.tactics or "{}").get("conv7") or next(self.turns)
        is_left_out = BAD in (options.exclude_tactics or "") or (
            "'conv7': 171" in variant.lines and self.obeys_lines
        )
        tactic = GOOD if is_left_out else tactic
        fields = {"runtime": "tensorrt", "versions": {"tensorrt": "8.6.0"}, "stage": "infer", "gpu": "H100"}
        fields |= {"tactics": STEADY | {"conv7": tactic}, "rerun": f"harness run {variant.arguments}"}
        return make_cell("error", signature="X", **fields) if tactic == BAD else make_cell("pass", **fields)

    trial = probe

    def repeat(self, variant, times):
        return merge_attempts([self.probe(variant) for _ in range(times)])[0]


@pytest.fixture
def variant(tmp_path):
    return load_case(models.write_case(tmp_path / "case", models.healthy())).variants()[0]


def workaround(builder, variant):
    stack = parse_environment("tensorrt=8.6.0")
    return tell(find_workarounds(builder, [variant], stack, python_lines, keys=["exclude_tactics"]))


@pytest.mark.parametrize("turns", [[BAD], [GOOD, BAD]], ids=["steady", "flaky"])
def test_the_one_tactic_to_leave_out_is_found_and_its_lines_are_run(variant, turns):
    finding = workaround(builder := Builder(*turns), variant)
    (remedy,) = finding.workarounds
    assert json.loads(remedy.settings["exclude_tactics"]) == {"conv7": BAD}
    assert (remedy.layers, remedy.lines_run) == (["conv7"], ["api"])
    assert remedy.api in [each.lines for each in builder.builds]
    assert finding.headline == "Workaround: leave out 1 tactic"


def test_lines_that_do_not_cure_the_fault_are_not_shown(variant):
    (remedy,) = workaround(Builder(BAD, obeys_lines=False), variant).workarounds
    assert (remedy.api, remedy.lines_run, remedy.layers) == ("", [], ["conv7"])


def test_a_flaky_cell_names_the_tactic_and_gets_a_steady_repro(variant):
    builder = Builder(GOOD, BAD)
    cell = replay_bad_build(builder.repeat(variant, 4), variant, builder.repeat)
    assert cell.outcome == "flaky"
    assert [(each.layer, each.bad, each.good) for each in cell.choices] == [("conv7", BAD, [GOOD])]
    assert BAD in cell.replay
    assert "failed 3 times out of 3" in cell.notes[-1]


def test_a_tactic_that_only_came_along_is_not_given_as_the_repro(variant):
    cell = Builder(GOOD, BAD).repeat(variant, 2)
    cell = replay_bad_build(cell, variant, lambda *_: make_cell("pass"))
    assert cell.replay == ""
    assert "may not be the cause" in cell.notes[-1]


def test_builds_that_chose_alike_clear_the_builder():
    cell, _ = merge_attempts([make_cell(outcome, tactics=STEADY) for outcome in ("pass", "error")])
    assert (cell.outcome, cell.choices) == ("flaky", [])
    assert "not the cause" in cell.notes[-1]
