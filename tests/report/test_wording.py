import numpy as np
import pytest

from harness.formats.results import Difference, ShapeResult
from harness.report.wording import message_of
from harness.verdict import tolerances
from harness.verdict.comparison import compare_outputs
from harness.verdict.judge import sign
from tests.report.records import cell

ONES = np.ones(2000, np.float32)


def mismatch(found, **fields):
    shape = ShapeResult(inputs={}, outcome="mismatch", differences=[found], **fields)
    return sign(cell(outcome="mismatch", shapes=[shape]))


def compared(actual, name="y", **keys):
    outputs = {} if actual is None else {name: actual}
    return compare_outputs(outputs, {name: ONES}, lambda _: tolerances.FP32, **keys)[0]


@pytest.mark.parametrize(
    ("actual", "told"),
    [
        (None, " is missing"),
        (ONES[:3], " has shape 3, expected 2000"),
        (ONES.astype(bool), " has type bool, expected float32"),
        (ONES * 3, ": 2,000 of 2,000 values differ from those expected, largest difference 2"),
        (
            np.append(ONES[1:], np.float32("nan")),
            ": 1 of 2,000 values differ from those expected,"
            " with NaN or infinity where the other has a number",
        ),
    ],
)
def test_a_mismatch_is_worded_from_its_fields_whatever_the_output_is_called(actual, told):
    stored = Difference.model_validate_json(compared(actual, "the reference").model_dump_json())
    assert message_of(mismatch(stored)) == f"output the reference{told}"


def test_it_says_on_which_inference():
    told = message_of(mismatch(compared(None), unsteady="threads"))
    assert told == "with several threads, output y is missing"


def test_a_shape_that_was_stored_only_in_words_keeps_them():
    stored = Difference(output="y", sort="shape", message="output y has shape 3, reference 2000")
    assert message_of(mismatch(stored)) == stored.message


def test_the_verdict_names_what_it_compared_with():
    found = compared(ONES[:3], against="the old version's")
    assert found.message == "output y has shape 3, and the old version's 2000"
