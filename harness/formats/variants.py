"""A loaded case, and the variants that its lists make."""

import itertools
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.formats import shipped
from harness.formats.case import CaseFile, Precision, Quantization
from harness.formats.document import Document, as_list, fold, validate
from harness.formats.environment import MAX_CELLS, Environment
from harness.formats.inputs import InputSet
from harness.formats.options import Options
from harness.formats.secrets import is_secret_name, looks_secret, secrets_in_command

if TYPE_CHECKING:
    from harness.formats.results import CaseInfo

DEFAULT = "default"


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    path: Path
    """The folder, YAML file or .onnx file that names it on a command line."""
    folder: Path
    spec: CaseFile
    document: Document
    given_name: str = ""
    """What it was called before a report gave it another name."""
    info: "CaseInfo | None" = None
    """What a report keeps of it."""
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Those of `env`, with the values that they had where the case was loaded."""
    found: Sequence[InputSet] = ()
    """What may be its data, beside the model of a case that names none."""
    data_arguments: Sequence[str] = ()
    """The --inputs and --shapes that took the place of its own."""
    requirements: tuple[str, ...] = ()
    """From a command's requirements.txt."""
    imports: tuple[str, ...] = ()
    """What it is seen to need without one."""

    @property
    def data_folders(self) -> list[Path]:
        """Where data is looked for: nowhere if the case names its own, or asks for random data."""
        if self.spec.command or "inputs" in self.spec.model_fields_set:
            return []
        models = (Path(os.path.abspath(self.file(name).parent)) for name in self.spec.model[:1])
        return list(dict.fromkeys([self.folder, *models]))

    @property
    def shown_env(self) -> dict[str, str | None]:
        """`env` as it may be shared: a value with a secret's name or form is left to the host."""
        return {
            name: None if is_secret_name(name) or looks_secret(value or "") else value
            for name, value in self.spec.env.items()
        }

    @property
    def secrets(self) -> set[str]:
        """Any value that comes from the host may be one, whatever its name."""
        values = {value for name, value in self.variables.items() if self.shown_env.get(name) is None}
        return values | secrets_in_command(self.spec.command)

    @property
    def own_name(self) -> str:
        """What its own files and the matrix call it."""
        return self.given_name or self.name

    def file(self, name: str) -> Path:
        return self.folder / Path(name.replace("\\", "/")).expanduser()

    @property
    def argument(self) -> str:
        """What names it on a command line, from the current folder."""
        if self.folder.parent == shipped.CASES and self.path.is_dir() and not Path(self.own_name).exists():
            return self.own_name
        path = os.path.relpath(self.path)
        return os.path.abspath(path) if path.startswith(("..", "-")) else path

    def variants(self) -> list["Variant"]:
        axes = self._axes()
        if math.prod(map(len, axes.values())) > MAX_CELLS:
            raise self.document.error([], f"the lists make over {MAX_CELLS:,} variants", "Shorten them.")
        shown = [key for key, values in axes.items() if len(values) > 1 or key in ("precision", "build_in")]
        found: dict[str, Variant] = {}
        for values in itertools.product(*axes.values()):
            settings = dict(zip(axes, values, strict=True))
            if settings.get("precision") != "int8":
                settings.pop("quantization", None)
            labels = {key: str(settings[key]) for key in shown if key in settings}
            chosen_by = {key: value for key, value in labels.items() if len(axes[key]) > 1}
            variant = Variant(self, settings, labels, chosen_by=chosen_by)
            found.setdefault(str(variant), variant)
        return list(found.values())

    def _axes(self) -> dict[str, list[Any]]:
        spec = self.spec
        axes: dict[str, list[Any]] = {
            "model": list(spec.model),
            "precision": list(spec.precision) if spec.model else [],
            "quantization": list(spec.quantization),
            "build_in": [builder for entry in spec.build_in for builder in entry.expand(self.folder)],
        }
        for key, value in spec.options.items():
            values = [value] if fold(key) == "plugins" else as_list(value)
            axes[fold(key)] = [self._checked_option(key, choice) for choice in values or [[]]]
        return {key: values for key, values in axes.items() if values}

    def _checked_option(self, key: str, choice: Any) -> Any:
        """A map becomes text, as a label and a command line need it."""
        options = validate(Options, self.document, {key: _unless_default(choice)}, ["options"])
        return (
            DEFAULT if choice is None else getattr(options, fold(key)) if isinstance(choice, dict) else choice
        )


@dataclass(frozen=True, eq=False)
class Variant:
    """A case with one value for each of its lists."""

    case: Case
    settings: Mapping[str, Any]
    labels: dict[str, str]
    """What tells it from the case's other variants; `variant` in results."""
    changes: Mapping[str, str] = field(default_factory=dict)
    """What was set over the case's own values."""
    chosen_by: Mapping[str, str] = field(default_factory=dict)
    """The labels that pick it, before any changes, from among the case's variants."""
    lines: str = ""
    """A remedy's Python, which the worker runs just before the build. No file can give it."""
    precisions_by_lines: Mapping[str, str] = field(default_factory=dict)
    """Those that `lines` give to nodes, which the verdict must know."""
    options: Options = field(init=False)

    def __post_init__(self) -> None:
        given = {k: _unless_default(v) for k, v in self.settings.items() if k in Options.model_fields}
        object.__setattr__(self, "options", validate(Options, Document(self.case.name), given))

    @property
    def model(self) -> Path | None:
        return self.case.file(self.settings["model"]) if "model" in self.settings else None

    @property
    def has_script(self) -> bool:
        """Whether getting its files ready runs code of the case."""
        names = [self.settings.get("model", ""), *self.case.spec.inputs]
        return any(isinstance(name, str) and name.lower().endswith(".py") for name in names)

    @property
    def precision(self) -> Precision:
        precision: Precision = self.settings.get("precision", "fp32")
        return precision

    @property
    def precisions_by_node(self) -> dict[str, str]:
        return {**self.options.precisions_by_node, **self.precisions_by_lines}

    @property
    def quantization(self) -> Quantization | None:
        return self.settings.get("quantization")

    @property
    def build_in(self) -> Environment | None:
        return self.settings.get("build_in")

    def replace(self, **changes: str) -> "Variant":
        """A copy with another precision, quantization or option, each written as in case.yaml."""
        document = Document("--set")
        own = {key: changes[key] for key in ("precision", "quantization") if key in changes}
        changes |= {key: value.lower() for key, value in own.items()}
        validate(CaseFile, document, {"precision": self.precision} | own)
        validate(Options, document, {k: _unless_default(v) for k, v in changes.items() if k not in own})
        settings, labels = {**self.settings, **changes}, self.labels | changes
        if settings.get("precision") != "int8":
            settings.pop("quantization", None)
            labels.pop("quantization", None)
        return Variant(self.case, settings, labels, {**self.changes, **changes}, self.chosen_by)

    def built_in(self, builder: Environment) -> "Variant":
        settings, label = {**self.settings, "build_in": builder}, {"build_in": str(builder)}
        return Variant(self.case, settings, self.labels | label, self.changes, {**self.chosen_by, **label})

    @cached_property
    def without_builder(self) -> "Variant":
        return Variant(self.case, {k: v for k, v in self.settings.items() if k != "build_in"}, self.labels)

    @cached_property
    def arguments(self) -> list[str]:
        """The command-line options that pick it."""
        # An environment has commas of its own, so it goes last.
        keys = sorted(self.chosen_by, key=lambda key: key == "build_in")
        picks = ",".join(f"{key}={self.chosen_by[key]}" for key in keys)
        changes = [word for key, value in self.changes.items() for word in ("--set", f"{key}={value}")]
        return (["--variant", picks] if picks else []) + changes

    def facts(self) -> dict[str, str]:
        """What a selector can ask about."""
        return {"case": self.case.own_name} | {key: str(value) for key, value in self.settings.items()}

    def __str__(self) -> str:
        return variant_label(self.labels)


def variant_label(labels: Mapping[str, str]) -> str:
    """Such as `int8 qdq` or `fp32 tactic_sources=-CUDNN`."""
    bare = ("model", "precision", "quantization")
    return " ".join(value if key in bare else f"{key}={value}" for key, value in labels.items())


def _unless_default(value: Any) -> Any:
    return None if fold(value) == DEFAULT else value
