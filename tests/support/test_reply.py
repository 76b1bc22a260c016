"""The reply's templates, on results that are too slow or too rare to come by in a real triage."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from harness import support
from harness.formats.results import Cell, Finding, Remedy, Target
from harness.support.explain import Known, Statement
from harness.support.model import Misfit, ModelFault, Repair
from harness.support.nearest_stack import StackDifference
from harness.support.post import Report
from harness.support.reply import write_reply
from harness.support.triage import Reproduction, Triage

MARKUP = "<b>x</b> [a](b) ![c](d) `e` | _f_\n\n# g\n- h"


def reply(message="It broke", report=None, **fields):
    cell = Cell(id="a", case="net", runtime="onnxruntime", outcome="error", stage="build", message=message)
    return write_reply(Triage(report=report or Report(tensorrt="8.6"), to=".", cell=cell, **fields))


def bisect(headline, *details):
    fields = {"headline": headline, "advice": "Upgrade.", "details": details, "target": Target()}
    return Finding(case="net", axis="onnxruntime", status="found", **fields)


@pytest.mark.parametrize("reproduction", Reproduction)
def test_a_users_text_stays_text(reproduction):
    repair = Repair(node=MARKUP, operator="Reshape", constant=MARKUP, input_shape=[2], before=[1], after=[-1])
    remedy = Remedy(title=MARKUP, outcome="ran", unverified=MARKUP, api=MARKUP)
    text = reply(
        MARKUP,
        reproduction=reproduction,
        reported_error=MARKUP,
        substituted=MARKUP,
        guessed_shapes={MARKUP: [1]},
        differences=[StackDifference(component="GPU", reported=MARKUP, used=MARKUP)],
        model_fault=ModelFault(shapes={MARKUP: [2]}, message=MARKUP, repairs=[repair]),
        bisect=bisect(MARKUP, MARKUP),
        workaround=Finding(
            case="net", status="found", workarounds=[remedy], probes=[Cell(id="a", case="net")]
        ),
        known=[Known(origin="file", name="f", title=MARKUP, stated=[Statement(text=MARKUP, source=MARKUP)])],
        notes=[MARKUP],
    )
    page = MarkdownIt().enable("table").render(text)
    assert set(re.findall(r"<(\w+)", page)) == {
        *("p", "strong", "code", "pre", "ul", "li"),
        *("table", "thead", "tbody", "tr", "th", "td"),
    }
    assert page.count("<td>") == 3


def test_a_remedy_names_its_layers_and_its_python_can_be_pasted():
    lines = "for layer in network:\n    if layer.name in ['```']:\n        layer.precision = trt.float32"
    remedies = [
        Remedy(title="Keep 1 layer in FP32", outcome="pass", layers=["/rms/Pow"], api=lines),
        Remedy(title="Turn TF32 off", outcome="pass", trtexec="--noTF32"),
    ]
    finding = Finding(case="net", status="found", workarounds=remedies, probes=[Cell(id="a", case="net")])
    text = reply(reproduction="reproduced", workaround=finding)
    assert [each.content for each in MarkdownIt().parse(text) if each.type == "fence"] == [lines + "\n"]
    assert "- Keep 1 layer in FP32: `/rms/Pow`. The outputs are right.\n" in text
    assert "\n- Turn TF32 off: `--noTF32`. The outputs are right.\n" in text


def test_the_headline_leads_and_is_said_once():
    text = reply(
        reproduction="reproduced", fixed_in="1.5", bisect=bisect("Fixed in ONNX Runtime 1.5", "More.")
    )
    assert text.startswith("**Fixed in ONNX Runtime 1.5** (measured). Upgrade.\n\n**Reproduced.**")
    assert (text.count("Fixed in"), text.count("\n- More.\n")) == (1, 1)


def test_the_fix_of_another_failure_is_not_the_headline():
    text = reply(reproduction="other_failure", fixed_in="1.5", bisect=bisect("Fixed in ONNX Runtime 1.5"))
    assert text.startswith("**Your error was not seen, but another failure was** (measured).\n")
    assert "**For the failure seen here: fixed in ONNX Runtime 1.5.**" in text.split("\n\n")


def test_the_error_is_quoted_once():
    found = bisect("Fixed in 1.5", 'ONNX Runtime 1.4 fails with an error at build, "It broke".')
    assert reply(reproduction="reproduced", reported_error="It broke", bisect=found).count("It broke") == 1


def test_a_reply_where_nothing_ran_claims_no_run_and_answers_the_error():
    text = reply(
        "this needs a GPU",
        Report(platform="JetPack 5.1.2", inferred_tensorrt="8.5.2"),
        reproduction="not_run",
        reported_error="no supported formats",
    )
    assert "**Your error** is `no supported formats`. No version is known to fix it." in text
    assert "A Jetson has its own builds of TensorRT, which cannot be tested here." in text
    assert "We take your TensorRT to be 8.5.2" in text
    misfit = Misfit(input="x", declared="1x3", stated="1x4")
    assert "was run" not in reply(reproduction="not_run", misfits=[misfit])


def test_the_operators_notes_stay_out_of_the_reply():
    text = reply(notes=["Check it.", "The script was not run."], to_check=["Check it."])
    assert text.endswith("**Notes**\n\n- The script was not run.\n")


def test_a_workaround_in_the_advice_has_no_escaped_code():
    probe = Cell(id="a", case="net", runtime="onnxruntime", outcome="error", versions={"onnxruntime": "1.4"})
    remedy = Remedy(title="Use one thread", outcome="pass", api="threads = 1")
    found = Finding(case="net", status="found", workarounds=[remedy], probes=[probe])
    text = reply(reproduction="reproduced", workaround=found)
    assert "(measured). On ONNX Runtime 1.4, use one thread.\n" in text
    assert (text.count("`threads = 1`"), text.count("\\")) == (1, 0)


def test_every_note_is_asked_for_and_every_one_asked_for_exists():
    folder = Path(support.__file__).parent
    source = "".join(path.read_text() for path in folder.glob("*.py"))
    macros = set(re.findall(r"macro (\w+)", (folder / "templates/answers/notes.txt").read_text()))
    assert {name for name in macros if f'"{name}"' not in source} == set()
    assert set(re.findall(r'(?<![.\w])note\("(\w+)"', source)) <= macros
