"""What each version of a runtime can do, from data/runtimes.toml, and how a variant is run with that."""

from enum import StrEnum, auto
from functools import cache
from typing import Literal

from harness.formats.errors import SkipError
from harness.formats.runtimes import RUNTIMES, Runtime, Spans
from harness.formats.variants import Variant
from harness.formats.versions import version_key
from harness.worker.trtexec_flags import Spelling

Route = Literal["flag", "graph", "calibrator", "qdq"]


class Feature(StrEnum):
    PYTHON_API = auto()
    ENGINES = auto()
    """It loads serialized engines."""
    BUILDS_WITHOUT_GPU = auto()
    PRECISION_FLAGS = auto()
    """A flag chooses the precision, and INT8 can be calibrated. Without it, types come from the model."""
    BF16 = auto()
    QDQ = auto()
    CALIBRATES_IN_SIGHT = auto()
    """A calibrator puts no INT8 into a compiled part, so the inspector shows all that the engine has."""
    CASTS_NEED_FLAG = auto()
    """A Cast to FP16 is refused without the FP16 flag."""
    TF32 = auto()
    MEMORY_POOLS = auto()
    OPTIMIZATION_LEVEL = auto()
    STRONGLY_TYPED = auto()
    PRECISION_CONSTRAINTS = auto()
    """`obey` and `prefer` are apart. Before, one flag stands for both."""
    LAYER_PRECISION_FLAG = auto()
    """trtexec can set a layer's precision, as the Python API always could."""
    TACTIC_CHOICE = auto()
    """The Python API can replay a layer's tactic, or leave one out."""
    LAYER_TIMES = auto()
    IO_FORMATS = auto()
    SPARSITY = auto()
    FP8 = auto()
    PROFILE_FLAG = auto()
    """trtexec can build with several profiles, as the Python API always could."""
    TIMING_CACHE = auto()
    VERSION_COMPATIBLE = auto()
    AMPERE_PLUS = auto()
    SAME_COMPUTE_CAPABILITY = auto()
    DLA = auto()
    LIBRARIES_OFF_BY_DEFAULT = auto()
    """The builder leaves cuDNN and cuBLAS out unless it is asked for them."""
    LIBRARIES_NEED_PREVIEW = auto()
    """And then also until a preview feature is turned off."""
    INFERS_SHAPES = auto()
    """`infer_shapes` reports an invalid shape, and does not crash at it."""
    NEEDS_NUMPY_1 = auto()
    """With numpy 2 it crashes or fails to import, and its wheel does not say so."""


def _holding(spans: Spans, version: str) -> Spans:
    """Digits that the version leaves out never count against it."""

    def holds(span: dict[str, str]) -> bool:
        key, since, until = map(version_key, (version, span.get("since", ""), span.get("until", "")))
        return key >= since[: len(key)] and not (until and key >= until)

    return {name: span for name, span in spans.items() if holds(span)}


@cache
def features_of(runtime: Runtime, version: str = "") -> tuple[str, ...]:
    """With no version, all that any release has."""
    return tuple(_holding(runtime.facts.features, version))


def tactic_sources(runtime: Runtime, version: str) -> list[str]:
    return list(_holding(runtime.facts.tactic_sources, version))


def denied_operators(runtime: Runtime, version: str) -> list[str]:
    return list(_holding(runtime.facts.denied_operators, version))


def trtexec_spelling(runtime: Runtime, version: str) -> Spelling:
    """For a command line to advise, where there is no trtexec to ask."""
    # TensorRT-RTX began with the flags of TensorRT 10.
    version, facts = version if runtime.package == "tensorrt" else "10.0", RUNTIMES["tensorrt"]
    spans = _holding(facts.features | facts.tactic_sources, version).values()
    return Spelling(version, " ".join(span.get("trtexec_flags", "") for span in spans))


def needs_gpu(variant: Variant, runtime: Runtime | None) -> bool:
    spec = variant.case.spec
    builds_on_gpu = runtime is not None and Feature.BUILDS_WITHOUT_GPU not in features_of(runtime)
    return spec.requires_gpu or bool(spec.engine or variant.build_in) or builds_on_gpu


def takes_flags(variant: Variant, runtime: Runtime, version: str) -> bool:
    return Feature.PRECISION_FLAGS in features_of(runtime, version) and not variant.options.strongly_typed


def choose_route(variant: Variant, runtime: Runtime, version: str) -> Route | None:
    """How the variant's precision is applied. Raises SkipError where this version cannot express it."""
    name, has = f"{runtime.package} {version}".strip(), features_of(runtime, version)
    # A case may serve several runtimes, but a variant that differs only in what is ignored would mislead.
    for option in foreign_options(variant, runtime):
        if option in variant.labels:
            raise SkipError(f"{name} has no setting `{option}`")
    if runtime != "trtexec" and Feature.PYTHON_API not in has:
        raise SkipError(f"the Python API of {name} is not supported", "`runtime: trtexec` works there.")
    for feature, what in _needs(variant, runtime, version).items():
        if feature not in (*has, *tactic_sources(runtime, version)):
            raise SkipError(f"{name} has no {what}")
    _check_combination(variant, runtime)
    has_flags = takes_flags(variant, runtime, version)
    if variant.precision != "int8":
        return None if variant.precision == "fp32" else "flag" if has_flags else "graph"
    if variant.quantization == "calibrator" and not has_flags:
        raise SkipError(f"{name} has no INT8 calibrator", "`quantization: qdq` works there.")
    return variant.quantization or ("calibrator" if has_flags else "qdq")


def _check_combination(variant: Variant, runtime: Runtime) -> None:
    options, precision = variant.options, variant.precision
    if runtime == "trtexec" and (options.tactics or options.exclude_tactics):
        raise SkipError("trtexec cannot choose a layer's tactic", "`runtime: tensorrt` can.")
    if options.sparsity == "force" and runtime != "trtexec" and "sparsity" in runtime.facts.options:
        raise SkipError("only trtexec prunes weights", "Use `sparsity: enable` on a pruned model.")
    if options.dla is not None and precision not in ("fp16", "int8") and "dla" in runtime.facts.options:
        raise SkipError("a DLA computes only in fp16 and int8")
    if other := too_coarse(options.precisions_by_node, precision):
        raise SkipError(f"`layer_precisions` has {min(other)}, which needs `precision: {min(other)}`")


def too_coarse(by_node: dict[str, str], precision: str) -> set[str]:
    """Outputs are judged by the variant's precision, so no layer may be coarser."""
    return set(by_node.values()) - {"fp32", precision, *(["fp16"] if precision == "int8" else [])}


def foreign_options(variant: Variant, runtime: Runtime) -> list[str]:
    """The options set that belong to another runtime."""
    others = {name for entry in RUNTIMES.values() for name in entry.options} - set(runtime.facts.options)
    return [name for name, _ in variant.options if name in others & variant.options.model_fields_set]


def _needs(variant: Variant, runtime: Runtime, version: str) -> dict[str, str]:
    """Each feature that the variant needs, and what to call it."""
    options = variant.options.model_dump(exclude_none=True, exclude=set(foreign_options(variant, runtime)))
    hardware, on_trtexec = options.get("hardware_compatibility"), runtime == "trtexec"
    has_layer_flag = "layer_precisions" in options and takes_flags(variant, runtime, version)
    wanted = [
        (variant.build_in or variant.case.spec.engine, Feature.ENGINES, "way to load a TensorRT engine"),
        (variant.precision == "bf16", Feature.BF16, "BF16"),
        (variant.quantization == "qdq", Feature.QDQ, "INT8 by Q/DQ nodes"),
        (options.get("tf32"), Feature.TF32, "TF32"),
        ("optimization_level" in options, Feature.OPTIMIZATION_LEVEL, "builder optimisation level"),
        (options.get("strongly_typed"), Feature.STRONGLY_TYPED, "strongly typed networks"),
        (options.keys() & {"tactics", "exclude_tactics"}, Feature.TACTIC_CHOICE, "way to choose a tactic"),
        (options.get("profile_layers"), Feature.LAYER_TIMES, "profiler of layers"),
        (
            options.keys() & {"input_formats", "output_formats"},
            Feature.IO_FORMATS,
            "choice of tensor formats",
        ),
        (options.get("sparsity", "disable") != "disable", Feature.SPARSITY, "sparse weights"),
        (options.get("fp8"), Feature.FP8, "FP8"),
        ("timing_cache" in options, Feature.TIMING_CACHE, "timing cache"),
        (options.get("version_compatible"), Feature.VERSION_COMPATIBLE, "version compatibility"),
        (hardware == "ampere+", Feature.AMPERE_PLUS, "hardware compatibility"),
        (
            hardware == "sameComputeCapability",
            Feature.SAME_COMPUTE_CAPABILITY,
            f"compatibility level {hardware}",
        ),
        ("dla" in options, Feature.DLA, "DLA"),
        (
            on_trtexec and variant.case.spec.profiles[1:],
            Feature.PROFILE_FLAG,
            "trtexec flag for several profiles",
        ),
        (on_trtexec and has_layer_flag, Feature.LAYER_PRECISION_FLAG, "trtexec flag for a layer's precision"),
    ]
    sources = [change[1:] for change in options.get("tactic_sources", "").split(",") if change]
    needs: dict[str, str] = {feature: what for is_wanted, feature, what in wanted if is_wanted}
    return needs | {source: f"tactic source {source}" for source in sources}
