"""The values of a model that FP16 cannot hold, as the reference computes them on the CPU."""

from harness.formats.results import LayerTrace
from harness.formats.variants import Variant
from harness.models.precisions import find_overflows
from harness.models.prepare import Preparer
from harness.models.reference import LostError


def add_overflows(trace: LayerTrace, preparer: Preparer, variant: Variant) -> str:
    """They are the answer where no environment was given, or where FP16 ran and named no node.

    Returns why that answer could not be given.
    """
    try:
        trace.overflows, failure = find_overflows(preparer, variant), ""
    except LostError as error:
        failure = error.message or "no reason was given"
    model = preparer.material(variant).model
    trace.is_fp16 = variant.precision == "fp16" or bool(model and model.info.has_fp16)
    trace.has_made_up_inputs = any(feed.made_up for feed in preparer.feeds(variant))
    if trace.environment is None:
        trace.ground = "no_reference" if failure else "overflows" if trace.overflows else "fits"
        return failure
    if trace.overflows and trace.is_fp16 and trace.ground in ("right", "undecided"):
        trace.ground = "overflows"
    return ""
