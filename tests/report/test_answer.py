"""The templates of answers, on searches over made-up histories."""

import random
import re
from pathlib import Path

import pytest

from harness.cli.terminal import print_finding, print_plan, print_results, print_table, print_text
from harness.environments.doctor import Check
from harness.formats.environment import Environment, parse_environment
from harness.formats.errors import CombinationError, SkipError
from harness.formats.matrix import load_case
from harness.formats.results import Answer, LayerCost
from harness.formats.settings import Settings
from harness.report.answer import tell
from harness.report.remedies import python_lines
from harness.report.summary import summarise
from harness.report.wording import BY_FOLDER, brief, word_answer
from harness.search.axis import Axis
from harness.search.bisect import bisect_fault
from harness.search.components import find_components
from harness.search.workaround import find_workarounds
from harness.verdict.judge import not_run
from tests import models
from tests.conftest import ending
from tests.report.records import cell, results
from tests.search import histories
from tests.search.histories import make_cell

CELLS = histories.CELLS | {
    "?": make_cell("broken", message="pip failed"),
    "r": make_cell("ran", message="no reference"),
    "R": make_cell("error", stage="build", signature="R", reference="rejected"),
    "c": not_run(make_cell(None), CombinationError("it is for CUDA 12")),
    "s": not_run(make_cell(None), SkipError("no GPU")),
}


class Scripted:
    """A prober whose cells are letters, as in `histories`."""

    settings = Settings()

    def __init__(self, letter):
        self.letter = letter

    def probe(self, variant, environment, **_):
        return CELLS[self.letter(environment)].model_copy(update={"runtime": "onnxruntime"})

    def ignore(self, *_):
        return None

    foresee = probe
    is_at_hand = prefetch = is_dynamic = note = ignore


@pytest.fixture(scope="module")
def variants(tmp_path_factory):
    return load_case(
        models.write_case(tmp_path_factory.mktemp("answers") / "case", models.healthy())
    ).variants()


def bisect(variants, letters, start):
    axis = Axis("onnxruntime", Environment(()), [f"{place}.0" for place in range(len(letters))], start)
    prober = Scripted(lambda environment: letters[axis.releases.index(environment.get("onnxruntime"))])
    return tell(bisect_fault(prober, variants, axis, scan_all=True))


def test_a_whole_answer(variants):
    assert bisect(variants, ".nXXE?.r", 2).answer == (
        "Fixed somewhere after ONNX Runtime 4.0 and no later than 6.0."
        " ONNX Runtime 2.0 fails with an error at build."
        " The fault first shows in 2.0: 1.0 does not support the model. Further back, 0.0 passes."
        " The failure changes in 4.0, which is no fix: 4.0 fails with an error at build."
        " It also works in 7.0, the newest release."
        " Could not be tested: 5.0 (pip failed). Tested 7 of 8 releases."
    )


@pytest.mark.parametrize(
    ("letters", "headline"),
    [
        ("XX..", "Fixed in ONNX Runtime 2.0"),
        ("X?..", "Fixed after ONNX Runtime 0.0, no later than 2.0"),
        ("X.XX", "Fixed in ONNX Runtime 1.0, broken again in 2.0"),
        ("X.X.", "Fixed in ONNX Runtime 1.0, and again in 3.0"),
        ("XXbb", "First builds on ONNX Runtime 2.0, but was not run"),
        ("XXrr", "Runs on ONNX Runtime 2.0, but is not verified"),
        ("XXXX", "Not fixed as of ONNX Runtime 3.0"),
        ("XXXE", "Not fixed: ONNX Runtime 3.0 fails in another way"),
        ("X..E", "Fixed in ONNX Runtime 1.0, but 3.0 has another fault"),
        ("X.E.", "Fixed in ONNX Runtime 1.0"),
        ("X.EX", "Fixed in ONNX Runtime 1.0, broken again by 3.0"),
        (".XXX", "Broken since ONNX Runtime 1.0, with no fix found"),
        ("RRRR", "The model may be invalid at this shape"),
        ("....", "Not reproduced in 4 releases of ONNX Runtime"),
        ("????", "Not tested: ONNX Runtime 3.0 could not run"),
    ],
)
def test_the_headline_of_a_bisect(variants, letters, headline):
    finding = bisect(variants, letters, 0)
    assert (finding.headline, finding.evidence) == (headline, None if letters == "????" else "measured")
    assert f"{headline}." not in finding.details


@pytest.mark.parametrize(
    ("letters", "is_hopeless"), [("RR", True), ("R?", True), ("Rb", False), ("R.", False)]
)
def test_a_case_is_hopeless_only_where_nothing_worked(variants, letters, is_hopeless):
    said = bisect(variants, letters, 0).answer
    assert said.startswith("The model may be invalid")
    assert ("no version will help" in said) is is_hopeless


@pytest.mark.parametrize(("letters", "status"), [("XXc", "not_fixed"), ("XXs", "inconclusive")])
def test_a_release_that_the_stack_rules_out_hides_no_fix(variants, letters, status):
    assert bisect(variants, letters, 0).status == status


def test_any_search_ends_in_a_headline_and_whole_sentences(variants, capsys):
    good, bad = (parse_environment(f"onnxruntime={n},numpy={n}") for n in (1, 2))
    for chance in map(random.Random, range(60)):
        letters = chance.choices([*CELLS, *"..XX"], k=6)
        mixes = Scripted(
            lambda environment, letters=letters: letters[sum(map(int, dict(environment.items).values()))]
        )
        for finding in (
            bisect(variants, letters, chance.choice([None, 2])),
            tell(find_components(mixes, variants, good, bad)),
            tell(find_workarounds(mixes, variants, bad, python_lines)),
        ):
            assert 1 < len(finding.headline.split()) <= 12
            assert not finding.headline.endswith((".", "]"))
            print_finding(finding, Path("reports"))
            assert finding.headline in ending(capsys.readouterr().out)
            assert finding.answer[0].isupper()
            assert finding.answer[-1] in ".?"
            assert not any(flaw in finding.answer for flaw in ("  ", " .", " ,", "..", "- "))


def test_a_bisect_answers_from_the_report_that_it_joins(variants, capsys):
    def ran(version, outcome):
        rerun = f"harness run case --env onnxruntime={version}"
        return cell(f"onnxruntime={version}", outcome, case="case", variant=variants[0].labels, rerun=rerun)

    prober = Scripted(None)
    cells = {"1.0": ran("1.0", "pass"), "2.0": ran("2.0", "mismatch"), "3.0": ran("3.0", "mismatch")}
    prober.probe = prober.foresee = lambda _, environment, **__: cells[environment.get("onnxruntime")]
    conclusion = bisect_fault(prober, variants, Axis("onnxruntime", Environment(()), list(cells), 1))
    assert tell(conclusion).headline == "Broken since ONNX Runtime 2.0, with no fix found"
    report = results(cells["2.0"], ran("9.0", "pass"))
    finding = tell(conclusion, report)
    assert finding.headline == "Fixed after ONNX Runtime 3.0, no later than 9.0"
    assert not re.search("No fix|Not fixed", finding.answer)
    told = summarise(report.replace(findings=[finding]))[0].answer
    assert (finding.headline, finding.advice) == (told.headline, told.advice)
    assert finding.next_command == told.next_command
    print_finding(finding, Path("my reports"))
    commands = re.findall("(?m)^(?:next|repeat): .*", capsys.readouterr().out)
    assert [each.endswith(" --out 'my reports'") for each in commands] == [True, True]
    assert "--out" not in finding.model_dump_json()


@pytest.mark.parametrize(
    ("statuses", "headline"),
    [
        ({"gpu": "ok", "disk": "ok"}, "Ready"),
        ({"gpu": "ok", "disk": "warning"}, "Ready, with 1 warning"),
        ({"gpu": "warning"}, "No GPU: TensorRT cannot run here"),
        ({"gpu": "warning", "docker": "failed"}, "Not ready: 1 check failed"),
    ],
)
def test_the_verdict_of_doctor(statuses, headline):
    checks = [Check(name, status, "seen") for name, status in statuses.items()]
    assert word_answer("doctor", checks=checks).headline == headline


def test_a_dry_run_ends_with_its_total(capsys):
    broken = cell("tensorrt=9", None, message="no wheel")
    print_plan(results(cell(outcome=None), cell("tensorrt=8", "skipped"), broken), ["onnxruntime==1.20.1"])
    assert ending(capsys.readouterr().out) == "1 of 3 cells would run\n- 1 environment would be fetched."


def test_a_table_breaks_no_word_in_a_narrow_terminal(capsys, monkeypatch):
    monkeypatch.setattr("harness.cli.terminal._width", lambda: 60)
    row = ["a case with a rather long name fp32", "regressed", "mismatch", "12.13x (7.32 to 14.34)"]
    print_table(["", "change", "build-time", "cost"], [row])
    assert {"build-time", *" ".join(row).split()} <= set(capsys.readouterr().out.split())


def test_a_path_is_cut_to_its_file_and_a_node_keeps_its_name():
    assert (
        brief("in /src/core/a.cpp:3, /rms/Pow_1 of /home/ann/Models.") == "in a.cpp:3, /rms/Pow_1 of Models"
    )


@pytest.mark.parametrize("node", ["/prelu1/PRelu", "/rnn/LSTM_1", "/conv/QLinearConv"])
def test_a_node_keeps_its_name_whatever_its_operator(node):
    assert brief(f"no kernel for {node}.") == f"no kernel for {node}"


def test_a_slow_layer_is_never_taken_for_a_path():
    macro = BY_FOLDER["answers"].get_template("answers/slow_layers.txt").module.slow_layers
    assert "/data/conv1/bn (8 ms" in macro([LayerCost(layers=["/data/conv1/bn"], fast_ms=1, slow_ms=8)])


def test_a_bisect_that_cannot_run_here_says_how_to_find_what_can(variants):
    axis = Axis("onnxruntime", Environment(()), ["1.0", "2.0", "3.0"], 1)
    finding = tell(bisect_fault(Scripted(lambda _: "s"), variants, axis))
    assert finding.advice.endswith("or name one that `harness versions onnxruntime` says can run here.")


def test_long_text_is_cut_at_a_word():
    assert brief("a GPU, which has compute capability 7.0.", 34) == "a GPU, which has compute [...]"
    assert brief("x" * 50, 10) == "xxxx [...]"
    assert brief("short.") == "short"


def test_a_long_text_closes_with_its_headline_and_a_short_one_is_left_alone(capsys):
    answer = Answer(headline="Fixed in TensorRT 8.6", evidence="documented")
    print_text("Fixed.\n", answer)
    assert capsys.readouterr().out == "Fixed.\n"
    print_text("evidence " * 150, answer)
    assert ending(capsys.readouterr().out) == "Fixed in TensorRT 8.6 (documented)"


def test_a_run_answers_for_its_own_case_from_the_report_that_it_joins(variants, tmp_path, capsys):
    failure, searched = cell(outcome="error", finished="now"), [bisect(variants, "X.", 0)]
    earlier = [cell("onnxruntime=1.32.0"), cell("onnxruntime=1.32.0", "error", precision="int8")]
    (tmp_path / "results.json").write_text(results(failure, *earlier).model_dump_json())
    print_results(results(failure, findings=searched), tmp_path)
    assert ending(capsys.readouterr().out).startswith("Fixed after ONNX Runtime 1.20.1, no later than 1.32.0")


def test_a_run_of_many_cases_ends_with_the_failing_ones(capsys):
    cells = [
        cell(case=f"case-{n}", outcome="error" if n == 30 else "pass", finished="now") for n in range(40)
    ]
    print_results(results(*cells), Path("reports"))
    assert ending(capsys.readouterr().out).startswith("case-30: Fails on ONNX Runtime 1.20.1")
