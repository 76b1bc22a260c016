"""The words in which a cell's result is told."""

from enum import StrEnum


class Outcome(StrEnum):
    PASS = "pass"
    RAN = "ran"
    BUILT = "built"
    ERROR = "error"
    CRASH = "crash"
    HANG = "hang"
    MISMATCH = "mismatch"
    FLAKY = "flaky"
    SKIPPED = "skipped"
    BROKEN = "broken"


FAILURES = frozenset({Outcome.ERROR, Outcome.CRASH, Outcome.HANG, Outcome.MISMATCH, Outcome.FLAKY})
UNTESTED = frozenset({Outcome.SKIPPED, Outcome.BROKEN})
WORKING = frozenset({Outcome.PASS, Outcome.RAN})
"""Inference ran and nothing was seen to be wrong. `built` is in none of the three sets."""
GOT_THROUGH = WORKING | {Outcome.BUILT}
"""Every stage that could be tried ended well."""


class Stage(StrEnum):
    SETUP = "setup"
    PARSE = "parse"
    BUILD = "build"
    LOAD = "load"
    INFER = "infer"
    COMPARE = "compare"


class Reference(StrEnum):
    OK = "ok"
    NONE = "none"
    REJECTED = "rejected"
    UNAVAILABLE = "unavailable"


class Reason(StrEnum):
    NO_GPU = "no_gpu"
    REFERENCES_DISAGREE = "references_disagree"
    MADE_UP_INPUTS = "made_up_inputs"
    NO_SUCH_COMBINATION = "no_such_combination"


class Kind(StrEnum):
    UNSUPPORTED_OP = "unsupported_op"
    PARSE_ERROR = "parse_error"
    SHAPE_ERROR = "shape_error"
    NO_TACTIC = "no_tactic"
    INTERNAL_ASSERTION = "internal_assertion"
    CUDNN_ERROR = "cudnn_error"
    CUBLAS_ERROR = "cublas_error"
    CUDA_ERROR = "cuda_error"
    PLUGIN_MISSING = "plugin_missing"
    ENGINE_VERSION_MISMATCH = "engine_version_mismatch"
    OUT_OF_MEMORY = "out_of_memory"
    CRASH = "crash"
    ENVIRONMENT = "environment"
    NONE = "none"
    MODEL_TOO_NEW = "model_too_new"
    HANG = "hang"
    MISMATCH = "mismatch"
    OTHER = "other"
