"""Before the job: whether the worker's runtime can take a cell, and what must be asked of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from harness.catalog import features
from harness.catalog.features import Feature, Route, features_of
from harness.catalog.gpu import Gpu
from harness.catalog.stack import Stack
from harness.environments.session import Greeting
from harness.formats.environment import LIBRARIES
from harness.formats.errors import BrokenError, SkipError
from harness.formats.results import Cell
from harness.formats.runtimes import Runtime
from harness.formats.variants import Variant
from harness.formats.versions import agree, is_range, matches, version_key
from harness.models.description import ModelInfo
from harness.models.options import TensorFormat, precisions_by_layer, tensor_formats, why_only_built
from harness.models.prepare import Prepared


def flags_for_model(info: ModelInfo, variant: Variant, runtime: Runtime, version: str) -> list[str]:
    """The precisions that a weakly typed network is refused without, whichever was asked for."""
    if not features.takes_flags(variant, runtime, version):
        return []
    needs_fp16 = info.casts_to_fp16 and Feature.CASTS_NEED_FLAG in features_of(runtime, version)
    by_node = set(variant.options.precisions_by_node.values()) - {"fp32", variant.precision}
    by_node |= {"fp8"} if variant.options.fp8 else set()
    return sorted({*info.quantized_precisions, *(["fp16"] if needs_fp16 else []), *by_node})


@dataclass
class Admission:
    cell: Cell
    variant: Variant
    stack: Stack
    greeting: Greeting
    gpus: Sequence[Gpu]
    """It runs on one of these, which are all of a kind."""

    def __post_init__(self) -> None:
        greeting = self.greeting
        self.runtime = None if greeting.runtime == "command" else Runtime(greeting.runtime)
        self.version = greeting.versions[self.runtime.package] if self.runtime else ""
        self.is_on_cpu = bool(self.runtime and self.runtime.facts.on_cpu)
        self.cell = self.cell.replace(versions=loaded_versions(greeting, {}, self.stack.required))
        if self.runtime:
            self.cell.runtime = str(self.runtime)
        if self.is_on_cpu:
            self.cell.gpu = self.cell.driver = None

    @property
    def has_gpu(self) -> bool:
        return bool(self.gpus)

    @property
    def features(self) -> tuple[str, ...]:
        return features_of(self.runtime, self.version) if self.runtime else ()

    def model_flags(self, prepared: Prepared) -> list[str]:
        if self.runtime is None:
            return []
        return flags_for_model(prepared.built_info, self.variant, self.runtime, self.version)

    def builder_options(self, prepared: Prepared) -> dict[str, Any]:
        """Types that come from the graph are always obeyed, so the builder is told nothing of them."""
        options = self.variant.options.model_dump(exclude_none=True)
        if self._takes_flags and prepared.held_nodes:
            by_layer = precisions_by_layer(self.variant.options, prepared.held_nodes)
            return {"precision_constraints": "obey"} | options | {"layer_precisions": by_layer}
        options.pop("layer_precisions", None)
        if not self._takes_flags:
            options.pop("precision_constraints", None)
            for key in options.keys() & {"input_formats", "output_formats"}:
                if Feature.PRECISION_FLAGS not in self.features:
                    options[key] = re.sub(r"\w+:", "", options[key])
        return options

    def retyped(self, prepared: Prepared) -> list[TensorFormat]:
        """The inputs and outputs that are to have another type than in the model."""
        model = prepared.material.model
        formats = tensor_formats(self.variant, model.info) if model and self._builds_engines else []
        return [each for each in formats if each.type != each.own_type]

    def why_only_built(self, prepared: Prepared) -> str | None:
        model = prepared.material.model
        return why_only_built(self.variant, model.info) if model and self._builds_engines else None

    @property
    def _builds_engines(self) -> bool:
        return Feature.ENGINES in self.features

    @property
    def _takes_flags(self) -> bool:
        return self.runtime is not None and features.takes_flags(self.variant, self.runtime, self.version)

    def check_stack(self) -> Route | None:
        """Repeats the plan's checks, now that the runtime and its version are known for certain."""
        check_versions(self.cell.versions, self.stack.required)
        if self.runtime is None:
            return None
        if not self.has_gpu and features.needs_gpu(self.variant, self.runtime):
            raise SkipError("this needs a GPU, and there is none")
        return features.choose_route(self.variant, self.runtime, self.version)

    def check_model(self, prepared: Prepared) -> None:
        weights = [each.name for each in prepared.material.inputs if each.is_weight]
        if weights and self._builds_engines:
            raise SkipError(
                f"an engine has the initializer {weights[0]} built in, so the data cannot replace it",
                "Take the initializer out of the model, or the array out of the data.",
            )
        if self.variant.build_in and (why := self.why_only_built(prepared)):
            raise SkipError(why, "Remove `build_in`.")
        for each in [] if self._takes_flags else self.retyped(prepared):
            raise SkipError(
                f"a strongly typed network cannot make {each.name} {each.type}, as it is {each.own_type}",
                "Export the model with that type.",
            )
        held = [] if self._takes_flags else prepared.held_nodes
        if held and (prepared.built_info.has_qdq or any(n.precision != n.own_precision for n in held)):
            raise SkipError(
                "`layer_precisions` cannot change the types that this model has, in a strongly typed network",
                "Give the FP32 model, for the harness to convert.",
            )


def loaded_versions(
    greeting: Greeting, libraries: dict[str, str], required: dict[str, str]
) -> dict[str, str]:
    versions = dict(greeting.versions)
    for name in required.keys() - versions.keys() - set(LIBRARIES):
        spellings = re.compile(rf"(nvidia-)?{re.escape(name)}(-cu\d+)?")
        for package in filter(spellings.fullmatch, greeting.packages):
            versions[name] = greeting.packages[package]
    for name, mapped in libraries.items():
        # The mapped file is the truth. The other figure stays only where it adds digits to it.
        stated = versions.get(name, "")
        if not (agree(stated, mapped) and len(stated) > len(mapped)):
            versions[name] = mapped
    return versions


def check_versions(loaded: dict[str, str], required: dict[str, str]) -> list[str]:
    """Raises BrokenError on another version, and returns notes on what could not be confirmed."""
    notes = []
    for name, wanted in required.items():
        found = loaded.get(name)
        if found is None:
            if name not in (*LIBRARIES, "tensorrt", "python"):
                raise BrokenError(f"{name} {wanted} was asked for, and it is not installed")
            notes.append(f"{name} {wanted} was asked for, but this cell was not seen to load it.")
        elif not all(matches(v, wanted) if is_range(wanted) else agree(v, wanted) for v in found.split(", ")):
            raise BrokenError(f"{name} {wanted} was asked for, but {found} was loaded")
        elif name in LIBRARIES and len(version_key(found)) == 1 < len(version_key(wanted)):
            notes.append(f"{name} {wanted} was asked for, and only its major version could be confirmed.")
    return notes
