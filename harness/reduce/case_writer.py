"""Writes a part of a model as a case folder, under its own names or anonymised."""

import json
import math
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, TypeAdapter

from harness.formats.matrix import REFERENCES, load_case
from harness.formats.options import Options
from harness.formats.privacy import Mask
from harness.formats.results import Record
from harness.formats.secrets import hide_arguments
from harness.formats.values import parse_layer_precisions, precision_lookup, spell_shapes
from harness.formats.variants import DEFAULT, Variant
from harness.formats.yaml_file import yaml_text
from harness.logs.words import is_standard
from harness.models.description import MODEL
from harness.models.options import tensor_formats, unknown_nodes
from harness.reduce.cuts import INPUTS, Cut, Cutter
from harness.reduce.graph import Node, Part

_ANONYMIZE = "harness.reduce.child.anonymize:anonymize"
_CALIBRATION = "calibration.cache"
_BY_LAYER = ("tactics", "exclude_tactics", "timing_cache")


class KeptValue(Record):
    """Something of the original that is in the anonymised case."""

    name: str
    """A tensor, NODE.ATTRIBUTE, env.VARIABLE or a file, as the new case calls it."""
    values: list[str] = Field(default_factory=list)
    """The first 64."""
    count: int = 0
    reason: Literal["structure", "fault", "untried", "file", "setting"]
    """It shapes the graph; the fault needs it; --max-trials ended that search; it is a file or `env`."""


@dataclass(frozen=True)
class Disguise:
    """What anonymising did."""

    tensors: dict[str, str] = field(default_factory=dict)
    """Old names to new, as for `domains`."""
    nodes: dict[str, str] = field(default_factory=dict)
    """The node that makes each tensor, both by their new names."""
    domains: dict[str, str] = field(default_factory=dict)
    kept: list[KeptValue] = field(default_factory=list)
    optional: list[int] = field(default_factory=list)
    """The numbers of the values that can be kept, if the fault needs them."""

    def with_old_names(self, text: str) -> str:
        old = {new: name for name, new in [*self.tensors.items(), *self.domains.items()]}
        return re.sub(r"\w+", lambda word: old.get(word[0], word[0]), text)

    def name_of(self, node: Node) -> str | None:
        return next(filter(None, (self.nodes.get(self.tensors.get(name, "")) for name in node.outputs)), None)


@dataclass(frozen=True)
class Written:
    variant: Variant
    cut: Cut
    disguise: Disguise = field(default_factory=Disguise)


@dataclass
class CaseWriter:
    original: Variant
    cutter: Cutter
    runs: Sequence[int] = (0,)
    """Which of the cutter's runs the case has as its `shapes`."""

    def custom_operators(self, part: Part) -> list[str]:
        nodes = (self.cutter.graph.nodes[index] for index in part.nodes)
        return sorted({node.operator for node in nodes if not (node.is_call or is_standard(node.operator))})

    def write(self, part: Part, folder: Path, **overrides: Any) -> Written:
        spec, cut = self.original.case.spec, self.cutter.write(part, folder)
        if self._calibration:
            shutil.copyfile(self._calibration, folder / _CALIBRATION)
        described: dict[str, Any] = {"title": spec.title, "source": spec.source, "reported": spec.reported}
        described["options"] = self._options(part, cut, folder, None)
        return Written(self._describe(part, cut, folder, described | overrides), cut)

    def write_anonymous(
        self, part: Part, folder: Path, scratch: Path, seed: int, keep: Sequence[int]
    ) -> Written:
        """No original name or value is ever in `folder`: the part is cut in `scratch`."""
        cut = self.cutter.write(part, scratch)
        files: dict[str, Any] = {"model": scratch / MODEL, "archive": scratch / INPUTS}
        files |= {"target": folder / MODEL, "target_archive": folder / INPUTS}
        fields = self.cutter.child.call(_ANONYMIZE, seed=seed, keep=list(keep), **files)
        disguise = TypeAdapter(Disguise).validate_python(fields)
        names = disguise.tensors
        if self._calibration:
            text = self._calibration.read_text(errors="replace")
            (folder / _CALIBRATION).write_text(_rename_ranges(text, names))
        shapes = [{names[name]: dims for name, dims in run.items()} for run in cut.shapes]
        profile = {names[name]: limits for name, limits in cut.profile.items()}
        cut = replace(cut, shapes=shapes, profile=profile, invented=[])
        renamed = {
            "tolerance": self._tolerance(part, names),
            "options": self._options(part, cut, folder, disguise),
        }
        variant = self._describe(part, cut, folder, renamed)
        for name in [*variant.options.plugins, *filter(None, [variant.case.spec.calibration])]:
            disguise.kept.append(KeptValue(name=name, reason="file"))
        for name, value in self._variables().items():
            values = [value] if value else []
            kept = KeptValue(name=f"env.{name}", values=values, count=len(values), reason="setting")
            disguise.kept.append(kept)
        return Written(variant, cut, disguise)

    @property
    def _calibration(self) -> Path | None:
        case = self.original.case
        is_used = self.original.precision == "int8"
        return case.file(case.spec.calibration) if is_used and case.spec.calibration else None

    def _describe(self, part: Part, cut: Cut, folder: Path, extra: dict[str, Any]) -> Variant:
        variant, spec, mask = self.original, self.original.case.spec, Mask()
        data = {
            "format": 1,
            "title": None,
            "model": MODEL,
            "inputs": INPUTS if cut.has_data else None,
            "precision": variant.precision,
            "quantization": variant.quantization,
            "calibration": _CALIBRATION if self._calibration else None,
            "profile": {name: spell_shapes(limits) for name, limits in cut.profile.items()},
            "shapes": [spell_shapes(cut.shapes[number]) for number in self.runs if cut.shapes[number]],
            "options": None,
            # Stored outputs are those of the whole model.
            "reference": spec.reference if spec.reference in REFERENCES else "onnxruntime",
            "tolerance": self._tolerance(part, {}),
            "timeout": f"{math.ceil(spec.timeout)}s",
            "build_in": variant.build_in and mask.text(hide_arguments(variant.build_in.as_argument())),
            # Nothing expands ~ in a variable, so a private path is left to the host.
            "env": self._variables(),
            "build_only": spec.build_only,
            "requires_gpu": spec.requires_gpu,
        } | extra
        text = yaml_text({key: value for key, value in data.items() if value})
        (folder / "case.yaml").write_text(text, encoding="utf-8")
        # The file has no secrets, and its trials need them.
        written = replace(load_case(folder), variables=variant.case.variables).variants()[0]
        return written.built_in(variant.build_in) if variant.build_in else written

    def _tolerance(self, part: Part, new_names: dict[str, str]) -> dict[str, Any] | None:
        given = self.original.case.spec.tolerance
        if not isinstance(given, dict):
            return given.model_dump() if given else None
        return {new_names.get(name, name): given[name].model_dump() for name in part.outputs if name in given}

    def _variables(self) -> dict[str, str | None]:
        """By name alone where the value is a secret or a private path."""
        mask, shown = Mask(), self.original.case.shown_env
        return {name: value if mask.record(value) == value else None for name, value in shown.items()}

    def _options(self, part: Part, cut: Cut, folder: Path, disguise: Disguise | None) -> dict[str, Any]:
        variant = self.original
        # Tactics and timings are kept under the names of layers.
        keys = Options.model_fields.keys() - {"plugins", *(_BY_LAYER if disguise else ())}
        options = {k: _as_text(v) for k, v in variant.settings.items() if k in keys and v != DEFAULT}
        nodes = self.cutter.graph.nodes
        may_need_plugins = self.custom_operators(part) or any(nodes[index].size > 1 for index in part.nodes)
        needed = variant.options.plugins if may_need_plugins else []
        plugins = [f"plugin-{number}.so" for number in range(len(needed))]
        for source, name in zip(needed, plugins, strict=True):
            shutil.copy(variant.case.file(source), folder / name)
        for key in options.keys() & variant.options.files.keys():
            options[key] = key + Path(variant.options.files[key]).suffix
            shutil.copyfile(variant.case.file(variant.options.files[key]), folder / options[key])
        fitted = self._formats(cut) | {"layer_precisions": self._precisions(part, cut, disguise)}
        return {key: value for key, value in (options | fitted | {"plugins": plugins}).items() if value}

    def _formats(self, cut: Cut) -> dict[str, str]:
        """The model's own inputs and outputs keep theirs. Those that the cut made are plain."""
        asked = {each.name: each for each in tensor_formats(self.original, self.cutter.info)}

        def spell(name: str) -> str:
            if (each := asked.get(name)) is None:
                return "chw"
            return each.layouts if each.type == each.own_type else f"{each.type}:{each.layouts}"

        sides = {"input_formats": [each.name for each in cut.info.inputs], "output_formats": cut.info.outputs}
        spelled = {key: list(map(spell, names)) for key, names in sides.items()}
        return {key: ",".join(each) if set(each) != {"chw"} else "" for key, each in spelled.items()}

    def _precisions(self, part: Part, cut: Cut, disguise: Disguise | None) -> str:
        """A name that no node of the part has would be refused."""
        given = self.original.options.precisions_by_node
        if disguise:
            nodes = (self.cutter.graph.nodes[index] for index in part.nodes)
            precision_of = precision_lookup(given)
            kept = {disguise.name_of(node): precision_of(node.label) for node in nodes}
        else:
            unknown = unknown_nodes(given, cut.info)
            kept = {name: precision for name, precision in given.items() if name not in unknown}
        held = {name: precision for name, precision in kept.items() if name and precision}
        return parse_layer_precisions(held) if held else ""


def _as_text(value: object) -> str:
    return json.dumps(value) if isinstance(value, dict) else str(value)


def _rename_ranges(cache: str, names: dict[str, str]) -> str:
    """A calibration cache is a header and a `name: scale` line for each tensor."""
    header, *lines = cache.splitlines() or [""]
    pairs = (line.rpartition(": ") for line in lines)
    kept = [f"{names[name]}: {scale}" for name, _, scale in pairs if name and name in names]
    return "\n".join([header if re.fullmatch(r"TRT-\d+-\w+", header) else "", *kept, ""])
