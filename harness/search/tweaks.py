"""The changes of settings that `workaround` may try on one failure."""

import contextlib
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from harness.catalog.features import Feature, features_of, tactic_sources, takes_flags, trtexec_spelling
from harness.formats.case import Tolerance
from harness.formats.outcomes import Kind, Stage
from harness.formats.results import Cell
from harness.formats.runtimes import Runtime
from harness.formats.values import parse_layer_precisions, parse_tactics, split_tactics
from harness.formats.variants import Variant
from harness.verdict.transitions import went_past_build
from harness.worker.events import UnsupportedError

_LEVELS = ("none", "basic", "extended", "all")
_OPSETS = (13, 17, 21)
_MIB = 1 << 20
TACTICS, LAYERS = "exclude_tactics", "layer_precisions"
KEYS = (
    *(TACTICS, "tactic_sources", "workspace", "optimization_level", "tf32", "graph_optimization", "threads"),
    *(LAYERS, "precision", "static_shapes", "fold_constants", "opset"),
)
"""The least intrusive first."""
STEERING = KEYS[: KEYS.index("graph_optimization")]
"""They work by changing which tactics the builder picks."""


@dataclass(frozen=True)
class Tweak:
    key: str
    value: str
    """As in case.yaml."""
    trtexec: str = ""
    combines: bool = False
    """It is the most cautious value of its key, and so joins the others when none works alone."""
    news: tuple[str, ...] = ()
    """What it adds to a list of the case: tactic sources, nodes or layers."""
    layers: tuple[str, ...] = ()
    """Those of TensorRT that it keeps in FP32."""


Tweaked = tuple[Tweak, ...]


@dataclass(frozen=True)
class Tweaks:
    """Those that suit one failing cell, spelled for its version, the least intrusive first."""

    variant: Variant
    failure: Cell
    is_dynamic: bool

    def __iter__(self) -> Iterator[Tweak]:
        if self.runtime == "onnxruntime":
            yield from self._session()
        elif self.failure.stage is not Stage.PARSE:  # the parser never sees the builder's settings
            yield from self._tactics()
            yield from self._workspaces()
            yield from self._builder()
        yield from self._precisions()
        yield from self._rewrites()

    @property
    def runtime(self) -> Runtime:
        return Runtime(self.failure.runtime or "")

    @property
    def version(self) -> str:
        return self.failure.known_versions.get(self.runtime.package, "")

    @cached_property
    def features(self) -> Collection[str]:
        return features_of(self.runtime, self.version)

    @property
    def takes_flags(self) -> bool:
        """Whether a precision is asked of the builder, and not written into the model."""
        return takes_flags(self.variant, self.runtime, self.version)

    @property
    def had_flag(self) -> bool:
        return self.failure.applied.get("route") in ("flag", "calibrator")

    @property
    def widens_tolerance(self) -> bool:
        """The default tolerance widens with a lower precision, and would excuse the same wrong outputs."""
        return self.variant.precision == "fp32" and not isinstance(
            self.variant.case.spec.tolerance, Tolerance
        )

    @property
    def can_hold_layers(self) -> bool:
        is_refused_anyway = self.had_flag and self.failure.stage is Stage.PARSE
        return self.variant.precision != "fp32" and not is_refused_anyway

    @property
    def can_choose_tactics(self) -> bool:
        """A builder tells its choices only once it has an engine. A replay or a cache fixes them."""
        options = self.variant.options
        if self.runtime == "trtexec" or options.tactics or options.files:
            return False
        return Feature.TACTIC_CHOICE in self.features and went_past_build(self.failure)

    def in_fp32(self, nodes: Sequence[str], held_layers: Callable[[Variant], dict[str, str]]) -> Tweak:
        """A case names nodes, while the lines for TensorRT must name its layers."""
        value = parse_layer_precisions(self.variant.options.precisions_by_node | dict.fromkeys(nodes, "fp32"))
        by_layer, flags = held_layers(self.variant.replace(**{LAYERS: value})) if self.had_flag else {}, ""
        if by_layer:
            with contextlib.suppress(UnsupportedError):
                flags = self._flags(layer_precisions=by_layer)
        layers = tuple(name for name, precision in by_layer.items() if precision == "fp32")
        return Tweak(LAYERS, value, flags, news=tuple(nodes), layers=layers)

    def without(self, tactics: Mapping[str, str]) -> Tweak:
        own = self.variant.options.exclude_tactics
        left_out = split_tactics(own) if own else {}
        left_out |= {layer: [*left_out.get(layer, []), tactic] for layer, tactic in tactics.items()}
        return Tweak(TACTICS, parse_tactics(left_out), news=tuple(tactics))

    def _flags(self, **options: object) -> str:
        return shlex.join(trtexec_spelling(self.runtime, self.version).options(options))

    def _session(self) -> Iterator[Tweak]:
        options = self.variant.options
        for level in reversed(_LEVELS):
            if level != (options.graph_optimization or "all"):
                yield Tweak("graph_optimization", level, combines=level == "none")
        if options.threads != 1:
            yield Tweak("threads", "1", combines=True)

    def _tactics(self) -> Iterator[Tweak]:
        sources = tactic_sources(self.runtime, self.version)
        libraries = [f"+{name}" for name in sources if name.startswith("CU")]
        choices = [libraries] if Feature.LIBRARIES_OFF_BY_DEFAULT in self.features else []
        all_off = [f"-{name}" for name in sources]
        own = [change for change in (self.variant.options.tactic_sources or "").split(",") if change]
        for changes in filter(None, [*([change] for change in all_off), *choices, all_off]):
            if not set(changes) <= set(own):
                kept = [change for change in own if change[1:] not in {each[1:] for each in changes}]
                value = ",".join([*kept, *changes])
                flags = self._flags(tactic_sources=value)
                yield Tweak("tactic_sources", value, flags, combines=changes is all_off, news=tuple(changes))

    def _workspaces(self) -> Iterator[Tweak]:
        own = self.variant.options.workspace
        larger = max(4 * (own or 0) // _MIB, 4096)
        for size in (larger, 256):
            if size * _MIB != own:
                yield Tweak(
                    "workspace", f"{size}MiB", self._flags(workspace=size * _MIB), combines=size == larger
                )

    def _builder(self) -> Iterator[Tweak]:
        own = self.variant.options.optimization_level
        for level in (3, 2, 0, 5) if Feature.OPTIMIZATION_LEVEL in self.features else ():
            if level != (3 if own is None else own):
                flags = self._flags(optimization_level=level)
                yield Tweak("optimization_level", str(level), flags, combines=level == 0)
        if self.failure.gpu and Feature.TF32 in self.features and self.variant.options.tf32 is not False:
            yield Tweak("tf32", "false", self._flags(tf32=False), combines=True)

    def _precisions(self) -> Iterator[Tweak]:
        own = self.variant.precision
        leave_out = f"(leave out --{own})" if self.had_flag else ""
        if own != "fp32":
            yield Tweak("precision", "fp32", leave_out, combines=True)
        if own != "fp16" and not (self.widens_tolerance and self.failure.kind is Kind.MISMATCH):
            yield Tweak("precision", "fp16", f"--fp16 {leave_out}".strip() if self.takes_flags else "")

    def _rewrites(self) -> Iterator[Tweak]:
        options = self.variant.options
        if self.is_dynamic and not options.static_shapes:
            yield Tweak("static_shapes", "true", combines=True)
        if not options.fold_constants:
            yield Tweak("fold_constants", "true", combines=True)
        yield from (Tweak("opset", str(opset)) for opset in _OPSETS if opset != options.opset)
