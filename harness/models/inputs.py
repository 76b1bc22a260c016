"""The inputs of each run: the user's arrays, or made-up ones that the reference can do something with."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from harness.formats.errors import BrokenError
from harness.formats.outcomes import Reference
from harness.models.datasets import DataSet
from harness.models.description import NUMPY_TYPES, Draw, ModelInput, Use, tensor_bytes
from harness.models.load import Model
from harness.models.process import CallError
from harness.models.reference import Expected, References
from harness.models.shapes import Outline, Run
from harness.models.sizes import Guess, Guesser, Sizes

_USES = TypeAdapter(dict[str, Use])
# A guess multiplies the model's own sizes, which may be large already.
_MOST_GUESSED_BYTES = 1 << 30


@dataclass(frozen=True)
class Feed:
    """The inputs of one run, and what should come of them."""

    files: dict[str, Path]
    """The members of a sequence are named input[0] and so on."""
    shapes: dict[str, list[int]]
    values: dict[str, list[int]]
    data: str = ""
    """The name of the user's set, if any of it is used."""
    made_up: dict[str, Use] = field(default_factory=dict)
    stored: Path | None = None
    """The outputs that came with the user's set."""
    index: int = 0
    chosen: dict[str, list[int]] = field(default_factory=dict)
    """The shapes that the model leaves open, and the values of shape tensors."""
    expected: Expected = field(default_factory=lambda: Expected(Reference.NONE))
    reference: Model | None = None
    """The model that gave what is expected."""

    @property
    def is_given(self) -> bool:
        return not self.made_up


def _worth(result: Expected) -> float:
    return result.finite if result.status is Reference.OK else -1


@dataclass
class Feeder:
    references: References
    model: Model | None
    inputs: Sequence[ModelInput]
    value_inputs: list[str]
    evaluator: str
    timeout: float

    def feed(self, run: Run, data: DataSet, *, is_tried: bool) -> Feed:
        """If `is_tried`, values are drawn until the reference takes them and gives finite outputs."""
        best = self._draw(run, data, Draw.USUAL)
        free = [each for each in self.inputs if each.name in best.made_up and each.name not in data.ranges]
        if not (is_tried and free and self.model):
            return best
        result = self._try(best)
        may_be_refused = any(best.made_up[each.name].is_uncertain for each in free)
        is_refused = result.status is Reference.REJECTED and may_be_refused and self._loads
        if is_refused or 0 <= _worth(result) < 1:
            for draw in list(Draw)[1:]:
                other = self._try(feed := self._draw(run, data, draw))
                if _worth(other) > _worth(result):
                    best, result = feed, other
                if _worth(result) == 1:
                    break
        return best

    def switched_off(self, run: Run, data: DataSet) -> DataSet | None:
        """The set with its made-up flags false, which are otherwise true, if the reference takes that."""
        flags = [
            each.name
            for each in self.inputs
            if each.type == "bool" and math.prod(run.get(each.name, [0])) == 1
        ]
        off = {name: (0.0, 0.0) for name in flags if name not in {*data.shapes, *data.ranges}}
        if not (off and self.model):
            return None
        other = replace(data, ranges=data.ranges | off)
        result = self._try(self.feed(run, other, is_tried=True))
        if result.is_lost:
            # That is no refusal, and to leave the set out would let half of the model pass for the whole.
            result = self._try(self.feed(run, data, is_tried=True))
        return other if _worth(result) == 1 else None

    def guess(self, outline: Outline, data: DataSet, count: int) -> Guess:
        """At most `count` sizes for each of the outline's symbols."""
        fixed = {symbol: size for use in self._uses.values() for symbol, size in use.sizes.items()}
        types = {each.name: NUMPY_TYPES.get(each.type, "") for each in self.inputs}

        def is_too_large(sizes: Sizes) -> bool:
            run = outline.filled(fixed | sizes)
            return sum(tensor_bytes(dims, types[name]) for name, dims in run.items()) > _MOST_GUESSED_BYTES

        def accepts(sizes: Sizes) -> Reference:
            if is_too_large(sizes):
                return Reference.REJECTED
            status = self._try(self.feed(outline.filled(fixed | sizes), data, is_tried=True)).status
            return Reference.UNAVAILABLE if status is Reference.REJECTED and not self._loads else status

        symbols = [symbol for symbol in outline.symbols if symbol not in fixed]
        if not symbols or is_too_large(dict.fromkeys(symbols, 2)):
            return Guess([fixed], Reference.UNAVAILABLE if symbols else Reference.OK)
        guess = Guesser(self.inputs, symbols, accepts).guess(count)
        sizes = [fixed | each for each in guess.sizes if not is_too_large(each)]
        return replace(guess, sizes=sizes or [fixed])

    @cached_property
    def _uses(self) -> dict[str, Use]:
        if self.model is None:
            return {}
        function, content = "harness.models.child.input_uses:find_uses", self.model.folder.name
        try:
            return _USES.validate_python(self.references.child.read(function, self.model.path, content))
        except CallError:
            # ONNX's shape inference crashes on some invalid models, which are for the runtimes to judge.
            return {}

    @cached_property
    def _loads(self) -> bool:
        """If not, no other inputs would help."""
        return self.model is not None and self.references.loads(self.evaluator, self.model.path, self.timeout)

    def _try(self, feed: Feed) -> Expected:
        assert self.model is not None
        return self.references.compute(self.evaluator, self.model.path, feed.files, self.timeout)

    def _draw(self, run: Run, data: DataSet, draw: Draw) -> Feed:
        given = [name for name, dims in run.items() if data.shapes.get(name) == dims]
        made_up = {
            each.name: Use()
            if each.name in data.ranges
            else self._uses.get(each.name, Use(steers=each.is_integer))
            for each in self.inputs
            if each.name in run and each.name not in (*given, *self.value_inputs) and each.type in NUMPY_TYPES
        }
        try:
            written, folder = self.references.child.fill(
                "harness.models.child.inputs:write_feed",
                inputs=[asdict(each) for each in self.inputs if each.name in run],
                run=run,
                value_inputs=self.value_inputs,
                archive=data.archive if given else None,
                made_up={name: asdict(use) for name, use in made_up.items()},
                ranges=data.ranges,
                draw=draw,
            )
        except CallError as error:
            raise BrokenError(f"the inputs could not be made: {error.message}") from None
        sequences = {each.name for each in self.inputs if each.is_sequence}
        return Feed(
            {name: folder / file for name, file in written["files"].items()},
            {name: list(dims) for name, dims in run.items() if name not in sequences} | written["shapes"],
            written["values"],
            data.name if given else "",
            made_up,
            None if made_up else data.outputs,
        )
