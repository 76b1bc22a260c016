"""Chooses which tensors to mark as outputs, until the first wrong one has only right ones before it.

A mark inside a fusion undoes the fusion, and may take the fault with it. So a run counts only if the fault
is still there, and once it has gone the marks are few.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from harness.formats.results import Difference
from harness.reduce.graph import Graph

Differences = dict[str, Difference]
Look = Callable[[Sequence[str]], Differences]
"""Builds the model with these marks, and judges them and its own outputs. Empty if it did not infer."""

MOST_LOOKS = 14
_MOST_MARKS = 600
# Measuring the noise keeps 21 copies of each mark.
_MOST_BYTES = 32 << 20
# Most fusions are a few nodes long, so most fit between two marks this far apart.
_STRIDE = 8
_FEWER = 3
# An error is gross at this many times its noise, which counts as no finer than this.
_GROSS, _FINEST = 10, 1e-4


def _over_noise(wrong: Difference) -> float:
    if wrong.sort != "values" or not wrong.relative_l2:
        return math.inf
    return wrong.relative_l2 / max(wrong.noise_l2 or 0, _FINEST)


def is_gross(wrong: Difference) -> bool:
    """It is too far off for chance."""
    return _over_noise(wrong) > _GROSS


def spread(names: Sequence[str], sizes: Mapping[str, int], most: int = _MOST_MARKS) -> list[str]:
    """As many as fit, evenly apart. One alone may be of any size."""
    marks: list[str] = []
    for count in range(min(most, len(names)), 0, -1):
        marks = [names[(len(names) + 1) * (place + 1) // (count + 1) - 1] for place in range(count)]
        if sum(sizes[name] for name in marks) <= _MOST_BYTES:
            break
    return marks


@dataclass
class Search:
    graph: Graph
    sizes: Mapping[str, int]
    """The bytes of each tensor that can be marked, in the graph's order."""
    look: Look
    seen: Differences
    """From the runs that had the fault. It starts with the model's own outputs."""
    hiding: set[str] = field(default_factory=set)
    """Marking any one of these took the fault away."""
    refused: set[str] = field(default_factory=set)
    """With any one of these marked, the build did not tell."""
    has_shown: bool = False
    looks: int = 0

    def __post_init__(self) -> None:
        self.outputs = [
            name for name, each in self.seen.items() if each.sort and name in self.graph.producers
        ]
        self._causes = self.graph.before(self.outputs)

    def run(self) -> bool:
        """False if the fault did not show again, even with no marks."""
        most, stride = _MOST_MARKS, 1
        while (names := self.open) and self.looks < MOST_LOOKS:
            if self.hiding:
                # Where the fusion ends matters more than where it starts.
                marks = spread(self._after_hiding(names) or names, self.sizes, 1)
            else:
                # What is left once there are no suspects is expected to be right.
                count = len(names) // stride if self._suspects() - self._closed() else most
                marks = spread(names, self.sizes, max(min(count, most), 1))
            if found := self._try(marks):
                most = _MOST_MARKS
                continue
            if len(marks) == 1:
                (self.refused if found is None else self.hiding).update(marks)
            most, stride = len(marks) // _FEWER, max(stride * _FEWER, _STRIDE)
            if self.looks == 2 and not (self.has_shown or self._try([])):
                return False
        return bool(self.has_shown or self._try([]))

    @property
    def first(self) -> str:
        """The earliest wrong tensor on the way to a wrong output.

        Among hundreds, one may pass its limit by chance. Its error is slight, dies out, and is not the worst.
        """
        graph = self.graph
        wrong = [each for name, each in self.seen.items() if each.sort and name in self._causes]
        worst = max(map(_over_noise, wrong))
        right = self._right(None if worst > _GROSS else max(wrong, key=_over_noise))
        lasting = graph.before(self.outputs, self._causes - right)
        names = (e.output for e in wrong if is_gross(e) or e.output in lasting or _over_noise(e) == worst)
        return min(names, key=graph.producers.__getitem__)

    @property
    def open(self) -> list[str]:
        """The tensors that are still worth marking."""
        graph, closed = self.graph, self._closed()
        # A right tensor speaks for those before it, but an error can die out. So these are always looked at.
        read = {name for index in self._nodes_through(closed) for name in graph.nodes[index].inputs}
        wanted = (self._suspects() | (read & self._untold())) - closed
        return [name for name in self.sizes if name in wanted]

    @property
    def is_settled(self) -> bool:
        """Whether more builds could name no earlier tensor. They might still shorten a fusion's span."""
        if self._is_at_fusion():
            return not self._after_hiding(self.open)
        # A mark further back that takes the fault away is nearer to it than the first wrong tensor.
        return not (self.open or self.hiding & self._untold())

    @property
    def span(self) -> list[int]:
        """The nodes from the last tensors that were not wrong to the first that was."""
        return self._nodes_through(self._closed() | self._suspects())

    def _try(self, marks: list[str]) -> bool | None:
        """Whether the fault is there with these marks. None if the build did not tell."""
        self.looks += 1
        first = self.first
        if first not in (found := self.look([*marks, first, self.outputs[0]])):
            return None
        self.refused.update(set(marks) - found.keys())
        wrong = {name for name, each in found.items() if each.sort}
        is_plain = is_gross(self.seen[first])
        if wrong.isdisjoint(self.outputs) or (is_plain and first not in wrong):
            # A slight error may slip under its limit and still be there.
            now, then = (each[first].relative_l2 or 0 for each in (self.seen | found, self.seen))
            return False if is_plain or now < then / 2 else None
        self.seen |= found
        self.has_shown = True
        return True

    def _is_at_fusion(self) -> bool:
        return not self.hiding.isdisjoint(self.graph.before([self.first], self._closed()))

    def _after_hiding(self, names: list[str]) -> list[str]:
        later = self.graph.after(self.hiding)
        return [name for name in names if name in later]

    def _untold(self) -> set[str]:
        """The data before the first wrong tensor that no run has shown."""
        graph = self.graph
        names = self.graph.before([self.first]) - self.seen.keys()
        return {name for name in names if not graph.nodes[graph.producers[name]].is_helper}

    def _closed(self) -> set[str]:
        """Of that, what no run can show. A tensor between two of a fusion is in the fusion too."""
        inside, untold = self.graph.before(self.hiding) & self.graph.after(self.hiding), self._untold()
        return untold - (self.sizes.keys() - inside - self.refused)

    def _suspects(self) -> set[str]:
        """Of that, what no right tensor speaks for."""
        graph, untold, first = self.graph, self._untold(), self.first

        def behind(name: str, right: set[str]) -> set[str]:
            return (graph.before([name], untold) & untold) - graph.before(right - graph.after([name]))

        if not (self._is_at_fusion() or is_gross(self.seen[first])):
            # Noise may hide a slight error for a long way. It is plainest where the tensors start to differ.
            right = self._right(self.seen[first])
            start = min((graph.before([first]) & self.seen.keys()) - right, key=graph.producers.__getitem__)
            if (early := behind(start, right)) - self._closed():
                return early
        return behind(first, self._right(None))

    def _right(self, slight: Difference | None) -> set[str]:
        """Without those whose noise could be hiding this error."""
        most = (slight.relative_l2 or math.inf) / _GROSS if slight else math.inf
        right = (each for each in self.seen.values() if not (each.sort or each.is_undecided))
        return {each.output for each in right if (each.relative_l2 or 0) < most}

    def _nodes_through(self, names: set[str]) -> list[int]:
        return sorted({self.graph.producers[name] for name in self.graph.before([self.first], names)})
