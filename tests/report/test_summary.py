import pytest

from harness.formats.results import (
    CaseComparison,
    Finding,
    LayerTrace,
    Release,
    Run,
    ShapeResult,
    Target,
    Upgrade,
)
from harness.report.exports import render_summary
from harness.report.page import render_page
from harness.report.summary import caveats, summarise
from tests.report.records import cell, results


def answer(*cells, **fields):
    return summarise(results(*cells, **fields))[0].answer


def releases(outcomes, **fields):
    """TensorRT 10.8 and on, given newest first so that the order is the report's own work."""
    environments = {f"tensorrt=10.{8 + index}": each for index, each in enumerate(outcomes.split())}
    return [
        cell(environment, outcome, rerun=f"harness run conv --env {environment}", **fields)
        for environment, outcome in reversed(environments.items())
        if outcome != "-"
    ]


def bisect(outcomes, status="found"):
    """As the first release stored it, with no headline. A dash is a release that was not tried."""
    row = [Release(version=f"10.{8 + index}") for index in range(len(outcomes.split()))]
    fields = {"variant": {"precision": "fp32"}, "axis": "tensorrt", "releases": row, "status": status}
    return Finding(case="conv", probes=releases(outcomes), **fields)


@pytest.mark.parametrize(
    ("outcomes", "headline", "evidence"),
    [
        (
            "error error pass pass",
            "Fixed after TensorRT 10.9, no later than 10.10",
            "Fails on TensorRT 10.8 and 10.9; works on 10.10 and 10.11.",
        ),
        (
            "pass mismatch pass",
            "Fixed after TensorRT 10.9, no later than 10.10",
            "Gives wrong outputs on TensorRT 10.9; works on 10.8 and 10.10.",
        ),
        (
            "error pass error",
            "Works on TensorRT 10.9, broken again by 10.10",
            "Fails on TensorRT 10.8 and 10.10; works on 10.9.",
        ),
        (
            "error crash",
            "Crashes on TensorRT 10.9",
            "Crashes on TensorRT 10.9; fails differently on 10.8.",
        ),
        (
            "error pass mismatch",
            "Broken after TensorRT 10.9, with no fix found",
            "Gives wrong outputs on TensorRT 10.10; fails differently on 10.8; works on 10.9.",
        ),
        (
            "error crash pass",
            "Fixed after TensorRT 10.9, no later than 10.10",
            "Crashes on TensorRT 10.9; fails differently on 10.8; works on 10.10.",
        ),
        (
            "error built",
            "Builds on TensorRT 10.9, but was not run",
            "Fails on TensorRT 10.8; builds on 10.9 but was not run.",
        ),
        (
            "crash built",
            "Not fixed as of TensorRT 10.8",
            "Crashes on TensorRT 10.8; builds on 10.9 but was not run.",
        ),
        (
            "mismatch ran",
            "Not fixed as of TensorRT 10.8",
            "Gives wrong outputs on TensorRT 10.8; runs on 10.9 with unverified outputs.",
        ),
        (
            "flaky pass",
            "Intermittent, and perhaps gone in TensorRT 10.9",
            "Fails intermittently on TensorRT 10.8; works on 10.9.",
        ),
        (
            "pass error",
            "Broken after TensorRT 10.8, with no fix found",
            "Fails on TensorRT 10.9; works on 10.8.",
        ),
        (
            "hang hang hang hang hang",
            "Not fixed as of TensorRT 10.12",
            "Hangs on TensorRT 10.8 to 10.12 (5 tested).",
        ),
        (
            "error error pass error error",
            "Works on TensorRT 10.10, broken again by 10.11",
            "Fails on TensorRT 10.8, 10.9, 10.11 and 10.12; works on 10.10.",
        ),
        (
            "built built",
            "Builds on every version tested, but was not run",
            "Builds on TensorRT 10.8 and 10.9, but was not run.",
        ),
    ],
)
def test_the_story_of_one_runtime(outcomes, headline, evidence):
    found = answer(*releases(outcomes))
    assert (found.headline, found.evidence, found.details[0]) == (headline, "measured", evidence)


@pytest.mark.parametrize(
    ("run", "searched", "headline", "command"),
    [
        ("error - - pass", None, "Fixed after TensorRT 10.8, no later than 10.11", "bisect --to 10.11"),
        ("error - - pass", "error pass - -", "Fixed in TensorRT 10.9", ""),
        ("error - - pass", "error skipped pass -", "Fixed after TensorRT 10.8, no later than 10.10", ""),
        ("- - - error", "error pass", "Fixed in TensorRT 10.9, broken again by 10.11", ""),
        ("- error - -", "error pass", "Not fixed as of TensorRT 10.9", "workaround"),
        ("pass - - -", "flaky pass", "Fixed in TensorRT 10.9", ""),
        ("", "pass error error", "Broken since TensorRT 10.9, with no fix found", "workaround"),
        ("", "error pass error pass", "Fixed in TensorRT 10.9, and again in 10.11", ""),
        ("- - pass", "error error", "Fixed after TensorRT 10.9, no later than 10.10", "bisect --to 10.10"),
        ("error", None, "Fails on TensorRT 10.8", "bisect"),
    ],
)
def test_runs_and_bisects_give_one_answer(run, searched, headline, command):
    found = answer(*releases(run), findings=[bisect(searched)] if searched else [])
    words = found.next_command.split()
    assert (found.headline, " ".join(words[1:2] + words[5:])) == (headline, command)


def test_the_newest_failure_is_the_one_to_search_unless_another_was_reported():
    cells = releases("error pass mismatch")
    assert answer(*cells, findings=[bisect("error pass")]).next_command.endswith("conv --env tensorrt=10.10")
    cells[-1].reproduced = True
    assert answer(*cells, reported="x").headline == "Works on TensorRT 10.9, but 10.10 has another fault"


def test_nothing_works_whose_outputs_were_not_checked():
    unchecked = {"reference": "none", "shapes": [ShapeResult(inputs={}, outcome="pass")]}
    found = answer(*releases("pass pass", **unchecked))
    assert (found.headline, *found.details) == (
        "Runs on every version tested, but is not verified",
        "Runs on TensorRT 10.8 and 10.9, but is not verified: the case asks for no check of the outputs.",
    )
    assert "work" not in str(answer(*releases("error pass", **unchecked)).details)
    found = answer(cell(outcome="ran", message="/rms/Pow reaches 7.54e+05"))
    assert found.headline == "Runs on ONNX Runtime 1.20.1, but is not verified"
    assert found.details[0].endswith(": /rms/Pow reaches 7.54e+05.")


@pytest.mark.parametrize(
    ("change", "ground", "headline"),
    [
        ("differs", "outputs_differ", "Gives other outputs on TensorRT 10.9 than on TensorRT 10.8"),
        ("regressed", "costs_more", "Takes 3.0x the latency on TensorRT 10.9"),
        ("same", "both_right", "Works on every version tested"),
    ],
)
def test_a_case_agrees_with_its_comparison(change, ground, headline):
    new, old = releases("pass pass")
    cost = {"old": 1, "new": 3, "unit": "ms", "ratio": 3, "low": 2, "high": 4, "change": "worse"}
    sides = {"old_cell": old.id, "new_cell": new.id, "old_outcome": "pass", "new_outcome": "pass"}
    found = CaseComparison(case="conv", change=change, ground=ground, ratios={"latency": cost}, **sides)
    assert answer(old, new, upgrades=[Upgrade(old={}, new={}, comparisons=[found])]).headline == headline


def test_what_was_seen_to_work_is_advised_before_a_release_that_only_builds():
    int8 = {"variant": {"precision": "int8", "quantization": "qdq"}, "gpu": "H200"}
    cells = [cell("tensorrt-rtx=1.6", "error", **int8), cell("tensorrt-rtx=1.7", "built", **int8)]
    assert answer(*cells).advice == "Try TensorRT-RTX 1.7 on a GPU that it supports, and check its outputs."
    cells += [cell("tensorrt=8.6", **int8), cell("tensorrt-rtx=1.6", precision="fp16", gpu="H200")]
    assert answer(*cells).advice == "Use TensorRT 8.6, or fp16 on TensorRT-RTX 1.6. Both were seen to work."
    assert answer(*cells).details[0].startswith("With int8 (by Q/DQ nodes), it fails")


def test_made_up_data_is_said_once_with_its_shapes():
    shapes = [ShapeResult(inputs={"x": [n]}, outcome="pass", made_up=["x"]) for n in range(1, 6)]
    report = results(cell(shapes=shapes), cell(case="other", shapes=shapes[:1]))
    assert caveats(report)[1:] == ["On made-up data: conv at x:1; x:2; x:3; x:4 and 1 more; other at x:1."]
    assert render_summary(report).count("made-up") == 2


def test_a_bisect_that_was_not_sure_gives_no_fix():
    assert answer(findings=[bisect("flaky pass", "inconclusive")]).headline.startswith("Intermittent")


def test_a_fix_in_the_headline_holds_for_every_variant():
    fixed = releases("error pass pass")
    assert answer(*fixed, *releases("error error pass", precision="int8")).headline.endswith("than 10.10")
    assert answer(*fixed, *releases("error error error", precision="int8")).headline.startswith("Not fixed")


def test_a_bisect_along_a_library_answers_where_the_releases_do_not():
    failure = cell("tensorrt=8.0,cudnn=8.1", "error")
    fields = {
        "axis": "cudnn",
        "status": "found",
        "headline": "Fixed in cuDNN 8.2",
        "variant": failure.variant,
    }
    probes = [cell("tensorrt=8.0,cudnn=7", "crash"), failure, cell("tensorrt=8.0,cudnn=8.2")]
    finding = Finding(case="conv", probes=probes, target=Target(signature=failure.signature), **fields)
    assert answer(failure, findings=[finding]).headline == "Fixed in cuDNN 8.2"
    assert answer(findings=[finding]).headline == "Fixed in cuDNN 8.2"
    found = answer(cell("tensorrt=8.0", "crash", precision="fp16"), failure, findings=[finding])
    assert (found.headline, found.details[-1]) == ("Crashes on TensorRT 8.0", "Fixed in cuDNN 8.2.")
    finding.headline = ""
    assert answer(findings=[finding]).headline == "Fails on TensorRT 8.0 (cuDNN 8.1)"


def library_bisect():
    probes = [cell(f"tensorrt=8.0.1,cudnn={each}", "error") for each in ("8.0.5", "8.1.1")]
    probes += [cell(f"tensorrt=8.0.1,cudnn={each}") for each in ("8.2.4", "8.6.0")]
    fields = {"axis": "cudnn", "status": "found", "headline": "Fixed in cuDNN 8.2.4", "finished": "2025-02"}
    target = Target(signature=probes[0].signature)
    return Finding(case="conv", variant=probes[0].variant, probes=probes, target=target, **fields)


@pytest.mark.parametrize(
    ("environment", "outcome", "fields", "is_withdrawn"),
    [
        ("tensorrt=8.0.1,cudnn=8.2.4", "error", {}, True),
        ("tensorrt=8.0,cudnn=8.2", "crash", {}, True),
        ("tensorrt=8.0", "error", {"versions": {"tensorrt": "8.0.1", "cudnn": "8.2.4"}}, True),
        ("tensorrt=8.0.1,cudnn=8.4", "error", {}, True),
        ("tensorrt=8.0.1,cudnn=8.9", "error", {}, True),
        ("tensorrt=8.0.1,cudnn=8.9", "crash", {}, False),
        ("tensorrt=8.0.1,cudnn=8.1", "error", {}, False),
        ("tensorrt=8.0.1,cudnn=8.2.0", "error", {}, False),
        ("tensorrt=8.0.1,cudnn=7.6", "error", {}, False),
        ("tensorrt=8.0.1", "error", {}, False),
        ("tensorrt=7.2,cudnn=8.2.4", "error", {}, False),
        ("tensorrt=8.0.1,cudnn=8.2.4", "error", {"gpu": "T4"}, False),
        ("tensorrt=8.0.1,cudnn=8.2.4", "error", {"precision": "fp16"}, False),
        ("tensorrt=8.0.1,cudnn=8.2.4", "error", {"finished": "2025-01"}, False),
        ("tensorrt=8.0.1,cudnn=8.2.4", "pass", {}, False),
    ],
)
def test_a_later_failure_withdraws_the_answer_of_a_library_bisect(environment, outcome, fields, is_withdrawn):
    later = cell(environment, outcome, **{"finished": "2025-03"} | fields)
    found = answer(later, findings=[library_bisect()])
    text = " ".join([found.headline, *found.details])
    assert ("is withdrawn" in text, "Fixed in cuDNN" in text) == (is_withdrawn, not is_withdrawn)


def test_the_page_marks_the_withdrawn_search(tmp_path):
    later = cell("tensorrt=8.0.1,cudnn=8.2.4", "error", finished="2025-03")
    page = render_page(results(later, findings=[library_bisect()]), tmp_path)
    assert "Withdrawn, since a later run failed on TensorRT 8.0.1 (cuDNN 8.2.4): Fixed in cuDNN" in page
    assert page.count("Fixed in cuDNN 8.2.4") == 1


def test_the_summary_has_the_answer_of_layers_while_it_holds():
    wrong = cell("tensorrt=8.0", "mismatch")
    words = {"headline": "First wrong node: <b>", "evidence": "measured", "details": ["It is a *Conv*."]}
    own = {"variant": wrong.variant, "environment": wrong.environment, "cell": wrong.id}
    trace = LayerTrace(case="conv", outcome="mismatch", **own, **words)
    assert (
        "\n\n### Layers of conv fp32 in tensorrt=8.0\n\n"
        "**First wrong node: \\<b\\>** (measured).\n\n- It is a \\*Conv\\*.\n\n"
    ) in render_summary(results(wrong, traces=[trace]))
    assert "Layers of" not in render_summary(results(cell("tensorrt=8.0"), traces=[trace]))


def test_another_runtime_is_never_the_fix_but_is_a_control():
    found = answer(cell("tensorrt-rtx=1.4", "error"), cell("onnxruntime=1.30"))
    assert found.headline == "Fails on TensorRT-RTX 1.4"
    assert found.details[-1] == "The same model and settings work on ONNX Runtime 1.30."


def test_another_gpu_is_never_the_fix():
    found = answer(cell("tensorrt=8.0", "error", gpu="V100"), cell("tensorrt=8.2", gpu="T4"))
    assert (found.headline, *found.details) == (
        "Fails on TensorRT 8.0",
        "With V100, it fails on TensorRT 8.0.",
        "The same model and settings work on TensorRT 8.2 with T4.",
    )


def test_one_release_with_two_libraries_names_them():
    found = answer(cell("tensorrt=8.0,cuda=10.2", "error"), cell("tensorrt=8.0,cuda=11.3"))
    assert found.headline == "Fails on TensorRT 8.0 (CUDA 10.2)"
    assert found.advice == "Use TensorRT 8.0 (CUDA 11.3). That was seen to work."


@pytest.mark.parametrize(
    ("eleven", "twelve", "headline", "advised"),
    [
        ("pass pass", "error error", "Not fixed as of TensorRT 10.9 (CUDA 12)", "10.9 (CUDA 11)"),
        ("error error", "error pass", "Not fixed as of TensorRT 10.9 (CUDA 11)", "10.9 (CUDA 12)"),
        ("pass error pass", "pass pass pass", "Fixed after TensorRT 10.9 (CUDA 11), no", "10.10 (CUDA 11)"),
        ("error pass pass", "error error pass", "Fixed after TensorRT 10.9 (CUDA 12), no", "10.10 (CUDA 12)"),
    ],
)
def test_a_library_that_matters_is_not_taken_for_a_change_of_release(eleven, twelve, headline, advised):
    rows = {11: eleven.split(), 12: twelve.split()}
    cells = [
        cell(f"tensorrt=10.{8 + n},cuda={cuda}", row[n])
        for cuda, row in rows.items()
        for n in range(len(row))
    ]
    assert answer(*cells).headline.startswith(headline)
    assert advised in answer(*cells).advice


@pytest.mark.parametrize(
    ("outcomes", "headline"),
    [
        ("error error pass", "Fixed after TensorRT 8.6.1 (NGC 23.08), no later than 8.6.1 (NGC 23.12)"),
        ("error pass error", "Works on TensorRT 8.6.1 (NGC 23.08), broken again by 8.6.1 (NGC 23.12)"),
    ],
)
def test_images_with_one_tensorrt_have_an_order(outcomes, headline):
    images = zip(
        {"22.12": "8.5.1", "23.08": "8.6.1", "23.12": "8.6.1"}.items(), outcomes.split(), strict=True
    )
    cells = [cell(f"ngc={tag}", outcome, versions={"tensorrt": inside}) for (tag, inside), outcome in images]
    assert answer(*cells).headline == headline


@pytest.mark.parametrize(
    ("fp32", "fp16", "advice"),
    [
        ("pass pass error", "pass error error", "Use TensorRT 10.8, the last release"),
        ("error pass error", "pass error pass", "and nothing later. With fp16, it fails there."),
        ("error pass", "error", "Upgrade to TensorRT 10.9. It was not seen to work with fp16."),
        ("error pass", "error error", "Use fp32 on TensorRT 10.9."),
        ("built error", "", "Try TensorRT 10.8, from before the fault, and check its outputs."),
    ],
)
def test_the_advice_claims_no_more_than_was_seen_with_each_variant(fp32, fp16, advice):
    assert advice in answer(*releases(fp32), *releases(fp16, precision="fp16")).advice


def test_a_variant_that_was_not_bisected_hides_no_fix_and_is_the_next_to_search():
    (other,) = releases("error", precision="fp16")
    other.rerun += " --variant fp16"
    found = answer(other, *releases("error"), findings=[bisect("error pass")])
    assert found.headline == "Fixed in TensorRT 10.9"
    assert found.next_command == "harness bisect conv --env tensorrt=10.8 --variant fp16"


def test_a_failure_that_a_bisect_only_met_does_not_take_over_the_answer():
    found = answer(*releases("error"), findings=[bisect("error pass crash")])
    assert found.headline == "Fixed in TensorRT 10.9, but 10.10 has another fault"


def test_a_fix_names_the_library_that_moved_with_it():
    found = answer(cell("tensorrt=8.0,cuda=10.2", "error"), cell("tensorrt=8.2,cuda=11.3"))
    assert found.headline.endswith("no later than 8.2 (CUDA 11.3)")
    found = answer(cell("tensorrt=8.0,cuda=10.2,cudnn=7", "error"), cell("tensorrt=8.2,cuda=11.3,cudnn=8"))
    assert found.headline == "Fixed after TensorRT 8.0, no later than 8.2"
    assert "8.2 (CUDA 11.3, cuDNN 8)" in found.advice


def test_only_the_reported_error_is_a_reproduction():
    other = answer(*releases("error pass"), reported="CUDNN")
    assert other.headline == "Reported error not reproduced, but another was found"
    seen = cell("tensorrt=8.2", "error", signature="cudnn", reproduced=True)
    assert answer(cell("tensorrt=8.0", "error"), seen, reported="CUDNN").details == [
        "The reported error was reproduced.",
        "Fails on TensorRT 8.2; fails differently on 8.0.",
    ]


def test_a_rejected_reference_leads():
    shape = ShapeResult(inputs={"x": [8, 3]}, outcome="error", reference="rejected")
    found = answer(cell(outcome="error", reference="rejected", shapes=[shape]), reported="reshape")
    assert found.headline == "The model may be invalid at this shape"
    assert "A check on the CPU rejects the model at x:8x3 too." in found.details


def test_a_fault_of_one_variant_names_it():
    assert answer(cell(outcome="error", precision="int8"), cell()).details == [
        "With int8, it fails on ONNX Runtime 1.20.1.",
        "On ONNX Runtime 1.20.1 it works with fp32.",
    ]


def test_the_shapes_and_the_data_are_said():
    own = ShapeResult(inputs={"x": [1, 8]}, outcome="pass", data="day.npz")
    made_up = ShapeResult(inputs={"x": [2, 8]}, outcome="pass", made_up=["x"])
    assert answer(cell(shapes=[own])).details[-1] == "It was run at x:1x8, on day.npz."
    assert answer(cell(shapes=[made_up])).details[-1] == "It was run at x:2x8, on made-up data."


def test_a_change_of_route_is_said():
    old = cell("tensorrt=10.3", "error", applied={"route": "calibrator"})
    found = answer(old, cell("tensorrt=11.0", applied={"route": "qdq"}))
    assert "by Q/DQ nodes in place of a calibrator" in found.details[0]


def test_what_was_not_tested_is_said_with_the_reason():
    skipped = cell("tensorrt=10.9", "skipped", message="there is no GPU. Use another machine.")
    found = answer(skipped)
    assert (found.headline, found.evidence) == ("Not tested here", None)
    assert found.details == ["Nothing could run: there is no GPU."]
    found = answer(cell("tensorrt=10.8", "error"), skipped, cell("tensorrt=10.10"))
    assert found.details[-1] == "Not tested: TensorRT 10.9 (there is no GPU)."


def test_a_control_that_passes_does_not_speak_for_a_skipped_variant():
    found = answer(cell(outcome="skipped", precision="int8"), cell())
    assert found.headline == "No failure seen, but int8 was not tested"
    assert found.details == ["Works on ONNX Runtime 1.20.1.", "Not tested with int8: ONNX Runtime 1.20.1."]


def engine(builder, loader, outcome, stage="load"):
    variant, built_with = {"build_in": f"tensorrt={builder}"}, {"tensorrt": str(builder)}
    return cell(f"tensorrt={loader}", outcome, variant=variant, built_with=built_with, stage=stage)


def test_engines_built_elsewhere():
    found = answer(*(engine(a, b, "pass" if a == b else "error") for a in (8, 10) for b in (8, 10)))
    assert found.headline == "An engine works only in the release that built it"
    assert found.details == ["That holds among TensorRT 8 and 10."]
    portable = answer(engine(8, 7, "error"), engine(8, 10, "pass"))
    assert (portable.headline, *portable.details) == (
        "Fails on TensorRT 7",
        "Fails on TensorRT 7; works on 10.",
    )
    assert answer(engine(8, 10, "error", "build")).headline == "Fails in its builder, so no engine was loaded"


def test_caveats_say_when_no_inference_ran_on_a_gpu():
    cells = [cell(), cell("tensorrt-rtx=1.7", "error", gpu="H200", stage="load")]
    assert caveats(results(*cells)) == ["No inference ran on a GPU. ONNX Runtime runs on the CPU."]
    assert caveats(results(*cells, cell("tensorrt-rtx=1.4", gpu="H200"))) == []
    assert caveats(results(cell()), as_banner=True) == []


def test_caveats_say_when_nothing_ran_or_the_run_was_cut_short():
    found = caveats(results(cell(outcome="skipped"), run=Run(complete=False)))
    assert found == ["This run is unfinished, so some cells are missing.", "No cell ran."]
