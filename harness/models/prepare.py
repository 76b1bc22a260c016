"""Gets a variant ready to run: the model as the runtime will see it, its inputs and its reference."""

import contextlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.catalog.features import Route
from harness.environments.cache import Cache
from harness.environments.provider import Provider
from harness.formats.errors import InputError, SkipError, suggest
from harness.formats.files import digest
from harness.formats.inputs import files_of
from harness.formats.outcomes import Reference
from harness.formats.settings import Settings
from harness.formats.threads import Once
from harness.formats.variants import Case, Variant
from harness.models.convert import Converter
from harness.models.datasets import DataReader, DataSet, archive_shapes
from harness.models.description import (
    MOST_TENSOR_BYTES,
    NUMPY_TYPES,
    HeldNode,
    ModelInfo,
    ModelInput,
    too_large,
)
from harness.models.inputs import Feed, Feeder
from harness.models.load import Loader, Model
from harness.models.options import Tactics, check_options, read_tactics
from harness.models.process import ChildProcess
from harness.models.reference import Expected, References
from harness.models.shapes import Outliner, Ranges, Run, ShapePlan, hull
from harness.models.sizes import Guess
from harness.models.staged_files import Staging, fingerprint

SHORTEST_REFERENCE_SECONDS = 60
_MOST_CHILDREN = 4
_ARCHIVE = (b"ptrt", b"ftrt")
# How the files start that reach a cell without having been parsed.
_STARTS = {
    "calibration": (b"TRT-",),
    "engine": _ARCHIVE,
    "plugins": (b"\x7fELF",),
    "timing_cache": _ARCHIVE,
}


@dataclass(frozen=True)
class Profile:
    shapes: Ranges
    shape_tensors: Ranges
    """The values that the case gives."""
    values: Ranges
    """For every input that TensorRT could take for a shape tensor."""


@dataclass(frozen=True)
class Build:
    model: Model | None
    feeds: list[Feed]
    profiles: list[Profile]
    calibration: dict[str, Path] = field(default_factory=dict)
    held_nodes: list[HeldNode] = field(default_factory=list)
    """Those whose precision is left for the builder to set, as no conversion gave it."""


@dataclass(frozen=True)
class Material:
    """A variant's files, checked and staged. Every mistake in a case shows while this is made."""

    model: Model | None
    plan: ShapePlan
    files: dict[str, Path]
    """By their key in case.yaml. `command` is the whole folder."""
    plugins: list[Path]
    inputs: list[ModelInput]
    """All that any run gives a value."""
    sets: list[DataSet]
    """At least one, which is empty where all is made up."""
    unused: dict[str, str]
    """Files beside the model that look like its data and are not used, each with the reason."""
    tactics: dict[str, Tactics] = field(default_factory=dict)
    """Those of the options `tactics` and `exclude_tactics` that are set."""

    @property
    def key(self) -> str:
        files = (self.files, self.plugins, self.tactics)
        return digest(self.model and self.model.folder.name, self.plan, files, self.sets, self.unused)


@dataclass(frozen=True)
class Prepared:
    material: Material
    builds: list[Build] = field(default_factory=list)
    route: Route | None = None
    notes: list[str] = field(default_factory=list)
    is_narrowed: bool = False
    """The harness rewrote the model to give it its precision."""
    lost_check: str = ""
    """Why it is not known whether the harness's rewrite of the model kept its outputs."""

    @property
    def feeds(self) -> list[Feed]:
        return [feed for build in self.builds for feed in build.feeds]

    @property
    def held_nodes(self) -> list[HeldNode]:
        return [node for build in self.builds for node in build.held_nodes]

    @property
    def built_info(self) -> ModelInfo:
        """Of the model as the runtime gets it."""
        return next((build.model.info for build in self.builds if build.model), ModelInfo())


class Preparer:
    def __init__(self, cache: Cache, settings: Settings, provider: Provider, jobs: int) -> None:
        self.staging = Staging(cache, settings.out)
        self.child = ChildProcess(self.staging, settings.memory_limit, min(max(jobs, 1), _MOST_CHILDREN))
        self.references = References(self.child)
        self._loader = Loader(self.staging, self.child, provider)
        self._models = Once[Model]()
        self._checked = Once[Material]()
        self._materials = Once[Material]()
        self._prepared = Once[Prepared]()

    def material(self, variant: Variant) -> Material:
        return self._materials.get(
            variant, lambda: self._with_flags_off(variant, self._with_guess(variant, self.check(variant)))
        )

    def check(self, variant: Variant) -> Material:
        """Finds every mistake and runs no model, so each size that is still open is 1."""
        return self._checked.get(variant, lambda: self._gather(variant))

    def prepare(self, variant: Variant, route: Route | None) -> Prepared:
        return self._prepared.get((variant, route), lambda: self._prepare(variant, route))

    def model(self, case: Case, path: Path) -> Model:
        return self._models.get((case, path), lambda: self._loader.load(case, path))

    def feeds(self, variant: Variant, runs: list[Run] | None = None) -> list[Feed]:
        """By default those of the plan. A run of other shapes takes what it can from the first set."""
        material, spec = self.material(variant), variant.case.spec
        plan, is_tried = material.plan, spec.reference != "none" and not spec.build_only
        feeder = self._feeder(variant, material)
        data = [plan.data[plan.runs.index(run)] if run in plan.runs else 0 for run in runs or []] or plan.data
        ranged = [each.name for each in material.inputs if each.name in plan.ranges and not each.is_sequence]
        return [
            replace(
                feeder.feed(run, material.sets[number], is_tried=is_tried),
                index=index,
                chosen={name: list(run[name]) for name in ranged if name in run},
            )
            for index, (run, number) in enumerate(zip(runs or plan.runs, data, strict=True))
        ]

    def run_reference(self, model: Path, inputs: dict[str, Path], timeout: float) -> Expected:
        return self.references.compute("onnxruntime", model, inputs, timeout)

    def fingerprint(self, case: Case) -> str:
        return fingerprint(case, self.staging)

    def scratch(self) -> contextlib.AbstractContextManager[Path]:
        """An empty folder. It is deleted at the end of the block, with all that was prepared within that."""
        return self.staging.temporarily()

    def close(self) -> None:
        self.child.close()

    def _gather(self, variant: Variant) -> Material:
        case, spec, path = variant.case, variant.case.spec, variant.model
        model = self.model(case, path) if path else None
        if model and model.info.output_bytes > MOST_TENSOR_BYTES and not spec.build_only:
            problem = too_large("the model's outputs", model.info.output_bytes)
            raise case.document.error(["model"], problem, "Export it smaller.")
        for name in spec.tolerance if model and isinstance(spec.tolerance, dict) else ():
            if model and name not in model.info.outputs:
                hint = suggest(name, model.info.outputs)
                raise case.document.error(["tolerance", name], "the model has no such output", hint)
        check_options(variant, model.info if model else None)
        tactics = {
            key: found for key in ("tactics", "exclude_tactics") if (found := read_tactics(variant, key))
        }
        sets, unused = self._gather_data(case, model)
        names = {
            "engine": spec.engine,
            "calibration": spec.calibration,
            "timing_cache": variant.options.timing_cache,
        }
        if spec.reference.lower().endswith(".npz"):
            names["reference"] = spec.reference
            self._check_reference(variant, model, sets)
        files = {key: self._stage(case, key, name) for key, name in names.items() if name}
        if spec.command:
            files["command"] = self.staging.folder(case.folder)
        plugins = [self._stage(case, "plugins", name) for name in variant.options.plugins]
        inputs = _fed_inputs(case, model, sets)
        plan = Outliner(case, inputs, sets).plan(Guess())
        return Material(model, plan, files, plugins, inputs, sets, unused, tactics)

    def _gather_data(self, case: Case, model: Model | None) -> tuple[list[DataSet], dict[str, str]]:
        """Data that only lies beside the model may be another model's, so it is no mistake if it misfits."""
        reader = DataReader(case, model, self._loader)
        sets, unused = [data for given in case.spec.inputs for data in reader.read(given)], {}
        is_bare_folder = case.path.is_dir() and case.document.path == case.path
        for found in filter(None, map(reader.own_part, case.found)):
            names = [Path(file).name for file in files_of(found)]
            try:
                if more := [data for data in reader.read(found) if data.shapes]:
                    Outliner(case, _fed_inputs(case, model, more), more)
                sets += more
            except InputError as error:
                if is_bare_folder and names == ["inputs.npz"]:
                    raise
                unused[", ".join(names)] = error.message.removeprefix(f"{case.document.path}: inputs: ")
        return sets or [DataSet()], unused | reader.passed_over()

    def _with_guess(self, variant: Variant, material: Material) -> Material:
        if not material.plan.guessed:
            return material
        spec, sets = variant.case.spec, material.sets
        outliner = Outliner(variant.case, material.inputs, sets)
        outline = next(each for each in outliner.outlines if each.symbols)
        is_stated = bool(spec.shapes or spec.profile or any(data.shapes for data in sets))
        has_one_engine = variant.options.static_shapes and spec.build_in
        feeder = self._feeder(variant, material)
        guess = feeder.guess(outline, sets[outline.data], 1 if is_stated or has_one_engine else 2)
        if is_stated and guess.verdict is Reference.REJECTED:
            # What the case states may be what is refused.
            guess = replace(guess, verdict=Reference.UNAVAILABLE)
        return replace(material, plan=outliner.plan(guess))

    def _with_flags_off(self, variant: Variant, material: Material) -> Material:
        """A flag such as `use_cache_branch` hides half of a model, so the first shape runs both ways."""
        plan, sets = material.plan, material.sets
        if not plan.runs or variant.options.static_shapes or variant.case.spec.build_only:
            return material
        other = self._feeder(variant, material).switched_off(plan.runs[0], sets[plan.data[0]])
        return (
            replace(material, plan=plan.with_first_again(len(sets)), sets=[*sets, other])
            if other
            else material
        )

    def _feeder(self, variant: Variant, material: Material) -> Feeder:
        spec = variant.case.spec
        evaluator = "onnx" if spec.reference == "onnx" else "onnxruntime"
        timeout = max(spec.timeout if spec.reference != "none" else 0, SHORTEST_REFERENCE_SECONDS)
        return Feeder(
            self.references, material.model, material.inputs, material.plan.value_inputs, evaluator, timeout
        )

    def _stage(self, case: Case, key: str, name: str) -> Path:
        """A stranger's case must not get any file of the host's by calling it a cache or an engine."""
        path = case.file(name)
        if key in _STARTS and path.is_file() and not path.resolve().is_relative_to(case.folder.resolve()):
            with contextlib.suppress(OSError), path.open("rb") as file:
                if not file.read(4).startswith(_STARTS[key]):
                    problem = f"{name} is outside the case's folder, and is not a file for `{key}`"
                    raise case.document.error([key], problem, "If it is the right one, copy it in.")
        return self.staging.file(path)

    def _check_reference(self, variant: Variant, model: Model | None, sets: list[DataSet]) -> None:
        case = variant.case
        outputs = archive_shapes(self.child, case.file(case.spec.reference))
        if sets[1:]:
            problem = f"these are the outputs of one set of inputs, and there are {len(sets)}"
            raise case.document.error(["reference"], problem, "Keep one, or use test_data_set_N folders.")
        if not outputs or not (sets[0].shapes or (model and not model.info.inputs)):
            problem = "stored outputs need `inputs`" if outputs else "the file holds no arrays"
            hint = "Give the inputs, and the outputs that they produce."
            raise case.document.error(["reference"], problem, hint)
        for name in outputs:
            if model and name not in model.info.outputs:
                hint = suggest(name, model.info.outputs)
                raise case.document.error(["reference"], f"the model has no output '{name}'", hint)

    def _prepare(self, variant: Variant, route: Route | None) -> Prepared:
        material = self.material(variant)
        if variant.case.spec.command:
            return Prepared(material)
        source, plan = material.model, material.plan
        if source and source.info.has_qdq and route == "calibrator":
            if variant.quantization == "calibrator":
                raise SkipError("the model has Q/DQ nodes, with which TensorRT ignores a calibrator")
            route = "qdq"
        unfed = [each.name for each in source.info.inputs if each.type not in NUMPY_TYPES] if source else []
        notes = [f"No data can be made for the input {name}, so nothing is inferred." for name in unfed]
        notes += [f"{files} beside the model was not used: {why}." for files, why in material.unused.items()]
        feeds = self.feeds(variant)
        optima = [
            feeds[plan.runs.index(run)] if run in plan.runs else self.feeds(variant, [run])[0]
            for run in (span.optimum for span in plan.spans)
        ]
        timeout = max(variant.case.spec.timeout, SHORTEST_REFERENCE_SECONDS)
        converter = Converter(self.references, variant, timeout)
        is_narrowed = source is not None and converter.narrows(source, route)
        builds = []
        for build, sample in _builds(converter, source, plan, feeds, optima):
            model = build.model and converter.convert(build.model, route, sample.files)
            # Q/DQ nodes change what the model means; any other rewrite must keep its outputs.
            reference = model if route == "qdq" else source
            inferred = [] if unfed or variant.case.spec.build_only else build.feeds
            checked = [self._with_expected(feed, variant, reference, timeout) for feed in inferred]
            calibration = sample.files if route == "calibrator" else {}
            held = converter.held_nodes(model) if model and not is_narrowed else []
            builds.append(
                replace(build, model=model, feeds=checked, calibration=calibration, held_nodes=held)
            )
        if variant.options.layer_precisions and not (is_narrowed or builds[0].held_nodes):
            notes.append("`layer_precisions` changed nothing: none of its nodes computes floats.")
        return Prepared(material, builds, route, notes, is_narrowed, next(iter(converter.lost), ""))

    def _with_expected(self, feed: Feed, variant: Variant, model: Model | None, timeout: float) -> Feed:
        evaluator, stored = variant.case.spec.reference, self.material(variant).files.get("reference")
        # A `reference` that the case states goes before the outputs that came with its data.
        stored = stored if "reference" in variant.case.spec.model_fields_set else feed.stored
        if evaluator == "none":
            expected = Expected(Reference.NONE)
        elif stored and not feed.is_given:
            expected = Expected.unavailable("the stored outputs are for the shape of `inputs`")
        elif stored:
            expected = self.references.compute(str(stored), stored, {}, timeout)
        elif model is None:
            expected = Expected.unavailable("an engine has no model to compute a reference from")
        elif model.info.is_random:
            expected = Expected.unavailable("the model draws random numbers")
        else:
            expected = self.references.compute(evaluator, model.path, feed.files, timeout)
        return replace(feed, stored=stored, reference=model, expected=expected)


def _fed_inputs(case: Case, model: Model | None, sets: list[DataSet]) -> list[ModelInput]:
    given = [name for data in sets for name in (*data.shapes, *data.ranges)]
    if model:
        return [*model.info.inputs, *(each for each in model.info.overridable if each.name in given)]
    named = dict.fromkeys([*given, *(name for run in case.spec.shapes for name in run)])
    return [ModelInput(name, "", None) for name in named]


def _builds(
    converter: Converter, model: Model | None, plan: ShapePlan, feeds: list[Feed], optima: list[Feed]
) -> list[tuple[Build, Feed]]:
    """One engine for all feeds, or under `static_shapes` one for each, with the inputs to calibrate it on.

    Shapes are fixed before any other rewrite, so that folding can remove what is computed from them.
    """
    if model is None or not converter.variant.options.static_shapes:
        profiles = [
            _profile(span.ranges, [optimum, *(feeds[number] for number in span.runs)], plan.value_inputs)
            for span, optimum in zip(plan.spans, optima, strict=True)
        ]
        return [(Build(model, feeds, profiles), optima[0])]
    if converter.variant.build_in and len(feeds) > 1:
        raise SkipError("`static_shapes` makes one engine for each shape, and `build_in` carries only one")
    builds = []
    for feed in feeds:
        values = {name: feed.chosen[name] for name in plan.value_inputs}
        static = converter.fix_shapes(model, {n: feed.shapes[n] for n in feed.chosen if n not in values})
        profile = _profile({name: hull([each]) for name, each in values.items()}, [feed], plan.value_inputs)
        builds.append((Build(static, [replace(feed, chosen=values)], [profile]), feed))
    return builds


def _profile(ranges: Ranges, feeds: list[Feed], value_inputs: list[str]) -> Profile:
    """Tuned for the first of the feeds."""
    given = {name: ranges[name] for name in value_inputs}
    always_small = [name for name in feeds[0].values if all(name in feed.values for feed in feeds)]
    values = {name: hull([feed.values[name] for feed in feeds]) for name in always_small}
    shapes = {name: limits for name, limits in ranges.items() if name in feeds[0].chosen.keys() - given}
    return Profile(shapes, given, values | given)
