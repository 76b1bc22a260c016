"""What the outputs should be, according to a reference."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.formats.errors import BrokenError, HarnessError
from harness.formats.files import digest
from harness.formats.outcomes import Reference
from harness.models.load import Model
from harness.models.process import CallError, ChildProcess
from harness.models.refusals import is_own_limit

_EVALUATE = "harness.models.child.reference:evaluate"
# ONNX's evaluator is plain numpy, and some operators are Python loops.
_SECOND_OPINION_BYTES = 1 << 20
_SECOND_OPINION_SECONDS = 20
# Bytes times nodes, up to which it takes a small part of a cell's time.
_QUICK_OPINION_WORK = 4 << 20


class LostError(HarnessError):
    """A run on the CPU crashed, or lacked memory or time. That may be this machine's doing."""


@dataclass(frozen=True)
class Expected:
    status: Reference
    outputs: dict[str, Path] = field(default_factory=dict)
    message: str = ""
    finite: float = 1
    """The share of values that are, on average over the outputs."""
    is_lost: bool = False

    @classmethod
    def unavailable(cls, why: str) -> "Expected":
        return cls(Reference.UNAVAILABLE, message=why)


@dataclass(frozen=True)
class References:
    child: ChildProcess
    _lost: dict[str, str] = field(default_factory=dict)
    """Crashes and hangs, which one command need not wait for twice."""

    def for_background(self) -> "References":
        """For work that may outlast a scratch block. It then fails, and no cell hears of that."""
        return References(self.child.pinned())

    def compute(self, evaluator: str, model: Path, inputs: dict[str, Path], timeout: float) -> Expected:
        """`evaluator` is onnxruntime, onnx, or the path of a staged .npz."""
        try:
            result, refusal, folder = self.ask(
                _EVALUATE, timeout, evaluator=evaluator, model=model, inputs=inputs
            )
        except LostError as error:
            return Expected(Reference.UNAVAILABLE, message=error.message, is_lost=True)
        if result is None:
            status = Reference.UNAVAILABLE if is_own_limit(refusal) else Reference.REJECTED
            return Expected(status, message=refusal)
        outputs = {name: folder / file for name, file in result["outputs"].items()}
        return Expected(Reference.OK, outputs, finite=result["finite"])

    def ask(self, function: str, timeout: float, **values: Any) -> tuple[Any, str, Path]:
        """What it returned, or else None and what it raised, and its folder. A LostError is not cached."""

        def make(folder: Path) -> tuple[Any, str]:
            try:
                return self.child.call(function, timeout, folder=folder, **values), ""
            except CallError as error:
                if not error.raised:
                    raise
                return None, error.message

        if (key := digest(function, values, timeout)) not in self._lost:
            try:
                (result, refusal), folder = self.child.remember(function, values, make)
                return result, refusal, folder
            except (CallError, BrokenError) as error:
                self._lost[key] = error.message
        raise LostError(self._lost[key])

    def loads(self, evaluator: str, model: Path, timeout: float) -> bool:
        function, values = "harness.models.child.reference:load", {"evaluator": evaluator, "model": model}
        try:
            self.child.remember(function, values, lambda _: self.child.call(function, timeout, {}, **values))
        except (CallError, BrokenError):
            return False
        return True

    def agree(self, one: Expected, other: Expected) -> bool:
        function, sides = "harness.models.child.reference:agree", [one.outputs, other.outputs]
        return bool(self.child.remember(function, sides, lambda _: self.child.call(function, sides=sides))[0])

    def second_opinion(self, model: Model, inputs: dict[str, Path], *, only_if_quick: bool) -> Expected:
        size = model.info.weight_bytes + sum(path.stat().st_size for path in inputs.values())
        is_slow = size * len(model.info.node_names) > _QUICK_OPINION_WORK
        if size > _SECOND_OPINION_BYTES or (only_if_quick and is_slow):
            return Expected(Reference.NONE)
        return self.compute("onnx", model.path, inputs, _SECOND_OPINION_SECONDS)
