"""Decides the shapes to run and the profile to build with, and checks both against the model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from harness.formats.case import ShapeRange
from harness.formats.errors import suggest
from harness.formats.outcomes import Reference
from harness.formats.values import Dims, format_dims, format_shapes
from harness.formats.variants import Case
from harness.models.datasets import DataSet
from harness.models.description import MOST_TENSOR_BYTES, NUMPY_TYPES, ModelInput, tensor_bytes, too_large
from harness.models.sizes import Guess, Sizes, batch_symbols, with_sums

BOUNDS = ("min", "opt", "max")
_ANY_MEMBER = (4,)
Run = dict[str, Dims]
Ranges = dict[str, dict[str, list[int]]]


@dataclass(frozen=True)
class Span:
    """What one profile covers."""

    optimum: Run
    ranges: Ranges
    runs: list[int]
    """The numbers of those that it holds."""


@dataclass(frozen=True)
class ShapePlan:
    runs: list[Run]
    data: list[int]
    """For each run, the number of the set that gives its values, as far as that has its shapes."""
    optimum: Run
    ranges: Ranges
    """For each dynamic input, and each of `value_inputs`."""
    spans: list[Span]
    """One for each profile. `optimum` and `ranges` are over all of them."""
    value_inputs: list[str]
    """Integer inputs for which, as in trtexec, the case's "shape" gives the values."""
    guessed: list[str]
    """The inputs with a dimension that nobody gave."""
    guess: Reference
    """What the reference made of the sizes that were guessed."""

    def with_first_again(self, data: int) -> "ShapePlan":
        """With one more run, at the first shape and on that set."""
        spans = [replace(s, runs=[*s.runs, len(self.runs)]) if 0 in s.runs else s for s in self.spans]
        return replace(self, runs=[*self.runs, self.runs[0]], data=[*self.data, data], spans=spans)


@dataclass(frozen=True)
class Outline:
    """A run as the case gives it, with a symbol for each size that is still open."""

    dims: dict[str, tuple[int | str, ...]]
    data: int
    known: Sizes

    @property
    def symbols(self) -> list[str]:
        return list(dict.fromkeys(d for dims in self.dims.values() for d in dims if isinstance(d, str)))

    def filled(self, sizes: Sizes) -> Run:
        sizes = with_sums(sizes | self.known, self.symbols)
        return {
            name: tuple(sizes.get(dim, 1) if isinstance(dim, str) else dim for dim in dims)
            for name, dims in self.dims.items()
        }


class Outliner:
    """Raises InputError where the case's shapes or data do not fit the model or each other."""

    def __init__(self, case: Case, inputs: list[ModelInput], sets: Sequence[DataSet]) -> None:
        self._case, self._inputs, self._sets = case, inputs, sets
        self._optimum = {name: limits.opt for name, limits in case.spec.profile.items()}
        self.value_inputs = self._check_names()
        self._first_values = {
            name: run[name] for run in reversed(self._asked()) for name in self.value_inputs if name in run
        }
        self.outlines = self._outline()
        self._check_outlines()

    def plan(self, guess: Guess) -> ShapePlan:
        spec, pairs = self._case.spec, list[tuple[Run, int]]()
        for outline in self.outlines:
            for sizes in guess.sizes:
                pairs += [] if (pair := (outline.filled(sizes), outline.data)) in pairs else [pair]
        runs = [run for run, _ in pairs]
        whole = self._span(spec.profile, runs)
        spans = [self._span(each, runs) for each in spec.profiles] or [whole]
        guessed = {n for each in self.outlines for n, dims in each.dims.items() if str in map(type, dims)}
        data = [number for _, number in pairs]
        plan = ShapePlan(
            runs, data, whole.optimum, whole.ranges, spans, self.value_inputs, sorted(guessed), guess.verdict
        )
        _check_size(self._case, self._inputs, plan)
        return plan

    def _span(self, stated: Mapping[str, ShapeRange], runs: list[Run]) -> Span:
        """TensorRT refuses an opt whose inputs do not fit each other, so the others follow those stated."""
        held = [n for n, run in enumerate(runs) if all(stated[k].covers(run[k]) for k in stated.keys() & run)]
        first = runs[held[0] if held else 0]
        low, optimum, high = (
            self._moved(first, {name: getattr(limits, bound) for name, limits in stated.items()})
            for bound in BOUNDS
        )
        covered, ranges = [optimum, low, high, *(runs[number] for number in held)], Ranges()
        for name in (each.name for each in self._inputs if each.is_dynamic or each.name in self.value_inputs):
            if name in stated:
                ranges[name] = stated[name].model_dump(mode="json")
            elif shapes := [list(run[name]) for run in covered if name in run]:
                ranges[name] = hull(shapes)
        return Span(optimum, ranges, held)

    def _moved(self, run: Run, shapes: Run) -> Run:
        """The run at these shapes. Dimensions of the same name in other inputs change with them."""
        before, after = self._sizes_in(run), self._sizes_in(run) | self._sizes_in(shapes)
        old, new = with_sums(before, before), with_sums(after, before)
        changed = {symbol: size for symbol, size in new.items() if size != old.get(symbol)}
        moved = {
            each.name: tuple(
                changed.get(str(d), n) for d, n in zip(each.symbols, run[each.name], strict=False)
            )
            for each in self._inputs
            if each.name in run and each.is_dynamic and each.symbols
        }
        return run | moved | shapes

    def _sizes_in(self, run: Run) -> Sizes:
        pairs = (zip(each.symbols or [], run.get(each.name, ()), strict=False) for each in self._inputs)
        return {dim: size for each in pairs for dim, size in each if isinstance(dim, str)}

    def _asked(self) -> list[Run]:
        spec = self._case.spec
        profiles = spec.profiles or [spec.profile]
        bounds = [
            {name: getattr(limits, b) for name, limits in each.items()} for each in profiles for b in BOUNDS
        ]
        return spec.shapes or (bounds if spec.profile else [])

    def _outline(self) -> list[Outline]:
        outlines = []
        for number, data in enumerate(self._sets if not self._case.spec.shapes else []):
            if data.shapes or not self._asked():
                outlines.append(self._complete(self._shapes_of(data), number))
        for run in self._asked():
            each = [self._complete(run, number) for number in range(len(self._sets))]
            outlines += [one for one in each if self._is_whole(one)] or each[:1]
        return outlines

    def _shapes_of(self, data: DataSet) -> Run:
        return {name: dims for name, dims in data.shapes.items() if name not in self.value_inputs}

    def _is_whole(self, outline: Outline) -> bool:
        return self._shapes_of(self._sets[outline.data]).items() <= outline.dims.items()

    def _complete(self, run: Run, number: int) -> Outline:
        """Fills in the inputs that a run leaves out. Dimensions of one name get one size."""
        data = self._sets[number]
        defaults = self._optimum | data.shapes | self._first_values
        sizes = self._sizes_in(defaults) | self._sizes_in(run)
        sizes |= {symbol: dims[0] for name, dims in run.items() for symbol in self._symbols_named(name)}
        whole: dict[str, tuple[int | str, ...]] = {}
        for tensor in self._inputs:
            name, given = tensor.name, run.get(tensor.name, defaults.get(tensor.name))
            is_left_out = tensor.is_weight or (tensor.is_optional and data.shapes)
            if is_left_out and name not in {*data.shapes, *data.ranges}:
                continue
            if given is not None and (name in run or not tensor.is_dynamic or tensor.symbols is None):
                whole[name] = given
            elif tensor.symbols is None and tensor.is_sequence:
                # Exporters seldom give the members a rank, and a vector does for most uses.
                whole[name] = _ANY_MEMBER
            elif tensor.symbols is None:
                problem = f"the model gives {name} no rank"
                raise self._case.document.error(["shapes"], problem, "Give its shape here.")
            else:
                whole[name] = tuple(sizes.get(d, d) if isinstance(d, str) else d for d in tensor.symbols)
        return Outline(whole, number, sizes)

    def _symbols_named(self, name: str) -> list[str]:
        """Empty for an input's name. `batch` does for the batch, whatever the model calls it."""
        if any(name == each.name for each in self._inputs):
            return []
        if any(name in (each.dims or []) for each in self._inputs):
            return [name]
        return batch_symbols(self._inputs) if name == "batch" else []

    def _check_outlines(self) -> None:
        error, profile = self._case.document.error, self._case.spec.profile
        for number, data in enumerate(self._sets):
            for name, dims in self._shapes_of(data).items():
                if not any(each.data == number and each.dims[name] == dims for each in self.outlines):
                    problem = f"{name} is {format_dims(dims)}, which is none of the shapes to run"
                    raise error(["inputs"], problem, f"Add the shapes of {data.name} to `shapes`.")
        for outline in self.outlines:
            for name, dims in outline.filled({}).items():
                if name in profile and not profile[name].covers(dims):
                    raise error(["shapes"], f"{name}:{format_dims(dims)} is outside the profile", "Widen it.")
            if self._case.spec.profiles and self._case.spec.profile_of(run := outline.filled({})) is None:
                raise error(["profiles"], f"none of them holds {format_shapes(run)}", "Widen one.")

    def _check_names(self) -> list[str]:
        """Returns the inputs for which the case gives values in place of a shape."""
        spec, error, value_inputs = self._case.spec, self._case.document.error, set()
        inputs: Mapping[str, ModelInput] = {tensor.name: tensor for tensor in self._inputs}
        mentions: list[tuple[list[str | int], str, Dims]] = [
            (["inputs"], name, dims) for data in self._sets for name, dims in data.shapes.items()
        ]
        mentions += [
            (["profile", n, b], n, getattr(limits, b)) for n, limits in spec.profile.items() for b in BOUNDS
        ]
        mentions += [(["shapes", i, n], n, d) for i, run in enumerate(spec.shapes) for n, d in run.items()]
        for key, name, dims in mentions:
            if key[0] == "shapes" and self._symbols_named(name):
                if len(dims) != 1:
                    raise error(key, f"{name} is one dimension, not {format_dims(dims)}", "Give one number.")
                continue
            if name not in inputs:
                named = [d for each in self._inputs for d in each.dims or [] if d and isinstance(d, str)]
                choices = dict.fromkeys([*inputs, *(named if key[0] == "shapes" else [])])
                place = ["profiles" if spec.profiles else "profile", name] if key[0] == "profile" else key
                what = "input or dynamic dimension" if key[0] == "shapes" else "input"
                raise error(place, f"the model has no {what} '{name}'", suggest(name, choices))
            tensor, limits = inputs[name], spec.profile.get(name)
            if key == ["inputs"] and tensor.is_dynamic and limits and not limits.covers(dims):
                raise error(key, f"{name} is {format_dims(dims)}, outside the profile", "Widen it.")
            if tensor.accepts(dims):
                continue
            if key == ["inputs"] or not _can_hold(tensor, dims):
                declared = format_dims(["?" if dim == "" else dim for dim in tensor.dims or []])
                problem = f"{format_dims(dims)} does not fit the model's {name}, {declared}"
                raise error(key, problem, "Only dynamic dimensions can be chosen.")
            value_inputs.add(name)
        return sorted(value_inputs)


def _check_size(case: Case, inputs: list[ModelInput], plan: ShapePlan) -> None:
    types = {i.name: NUMPY_TYPES.get(i.type, "") for i in inputs if i.name not in plan.value_inputs}
    runs = plan.runs if plan.optimum in plan.runs else [*plan.runs, plan.optimum]
    sizes = [
        (tensor_bytes(run[name], types[name]), name, run[name])
        for run in runs
        for name in run
        if name in types
    ]
    if (total := sum(size for size, _, _ in sizes)) > MOST_TENSOR_BYTES:
        _, name, dims = max(sizes)
        key = next((key for key in ("shapes", "profile") if getattr(case.spec, key)), "model")
        hint = f"The largest is {name}, at {format_dims(dims)}. Use smaller or fewer shapes."
        raise case.document.error([key], too_large("the inputs", total), hint)


def hull(shapes: list[list[int]]) -> dict[str, list[int]]:
    """The smallest range that holds them all, tuned for the first."""
    columns = list(zip(*shapes, strict=False))
    return {"min": list(map(min, columns)), "opt": shapes[0], "max": list(map(max, columns))}


def _can_hold(tensor: ModelInput, values: Dims) -> bool:
    sizes = [dim for dim in tensor.dims or [] if isinstance(dim, int)]
    is_small = tensor.type in ("int32", "int64") and not tensor.is_dynamic and len(sizes) <= 1
    return is_small and math.prod(sizes) == len(values)
