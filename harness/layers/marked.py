"""A case's model with more of its tensors as outputs, run as an ordinary cell."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from harness.formats.errors import InputError
from harness.formats.outcomes import Outcome
from harness.formats.results import Cell, ShapeResult, lost_step
from harness.formats.variants import Variant
from harness.layers.pieces import cut_out
from harness.layers.search import Differences, spread
from harness.models.description import HEAVY_OPERATORS
from harness.models.prepare import Preparer
from harness.models.process import CallError
from harness.reduce.case_writer import CaseWriter
from harness.reduce.graph import Graph, Node, Part
from harness.verdict.transitions import was_compared


@dataclass(frozen=True)
class Judged:
    """One variant's run, and the good stack's if there is one."""

    cell: Cell
    shapes: list[ShapeResult]
    """Its outputs against the good stack's, or else against the reference's."""
    good: Cell | None = None

    @property
    def are_both_right(self) -> bool:
        """Two right answers may lie on opposite sides of the reference, so their distance says nothing."""
        return self.good is not None and was_compared(self.cell) and was_compared(self.good)

    @property
    def is_wrong(self) -> bool:
        return not self.are_both_right and any(each.outcome is Outcome.MISMATCH for each in self.shapes)

    @property
    def obstacle(self) -> str:
        """As `Cell.obstacle`. Beside a good stack, a run needs no reference."""
        broken = (each.message for each in (self.cell, self.good) if each and each.outcome is Outcome.BROKEN)
        return "" if self.is_wrong else next(broken, lost_step(self.shapes))

    @property
    def telling(self) -> int:
        """Which of the shapes is wrong, or else in doubt, or else was compared."""

        def weight(number: int) -> tuple[bool, ...]:
            shape = self.shapes[number]
            return shape.outcome is Outcome.MISMATCH, bool(shape.differences), shape.outcome is Outcome.RAN

        return max(range(len(self.shapes)), key=weight, default=0)

    @property
    def differences(self) -> Differences:
        return {each.output: each for each in self.shapes[self.telling].differences} if self.shapes else {}


@dataclass
class MarkedModel:
    """Each method that gives differences is one build. They are empty if it did not infer."""

    writer: CaseWriter
    preparer: Preparer
    run: Callable[[Variant], Judged]
    note: Callable[[str], None]
    has_good: bool
    graph: Graph
    corrected: list[int] = field(default_factory=list)
    """The reference's values stand in for those of these nodes."""
    obstacles: list[str] = field(default_factory=list)
    """Why builds told nothing, where that was not the runtime's doing."""

    @property
    def sizes(self) -> dict[str, int]:
        """The bytes of each tensor that can be marked, in the graph's order."""
        graph = self.graph
        computed = {name for index in self._part([]).nodes for name in graph.nodes[index].outputs}
        # Half precision cuts off an attention mask, and no harm comes of that.
        computed -= graph.masks if self.writer.original.precision != "fp32" else set()
        return {name: size for name, size in graph.sizes.items() if name in computed}

    def look(self, marks: Sequence[str]) -> Differences:
        count = len(set(marks) - set(self.graph.outputs))
        return self._judge(
            self._part(marks), "corrected" if self.corrected and not count else f"{count}-marked"
        )

    def alone(self, nodes: Collection[int], output: str, reach: int = 0) -> Differences:
        """These nodes and those within so many steps of them, on the reference's values."""
        graph, near = self.graph, set(nodes)
        for _ in range(reach):
            near |= {each for index in near for each in graph.parents(index) + graph.children(index)}
            near |= {each for index in filter(graph.is_quantizer, near) for each in graph.children(index)}
        part = cut_out(graph, near, is_bare=True)
        return self._judge(
            self._cut([part], [output, *filter(self.sizes.__contains__, part.outputs)]), "alone"
        )

    def apart(self, pieces: Sequence[Part]) -> Differences:
        """These pieces side by side, each on the reference's values."""
        outputs = spread([name for piece in pieces for name in piece.outputs], self.graph.sizes)
        return self._judge(self._cut(pieces, outputs), "pieces")

    def within(self, piece: Part) -> "MarkedModel":
        """The piece as a model of its own. Its nodes keep their places."""
        blank = Node("", "", [], [])
        nodes = [node if index in piece.nodes else blank for index, node in enumerate(self.graph.nodes)]
        return replace(self, graph=replace(self.graph, nodes=nodes, outputs=list(piece.outputs)))

    def add_other_shapes(self) -> bool:
        """From now on each build runs at all of the case's shapes. False if it already did."""
        writer, cutter = self.writer, self.writer.cutter
        had, writer.runs = len(writer.runs), [cutter.runs.index(run) for run in cutter.plan.runs]
        return len(set(writer.runs)) > had

    def _cut(self, parts: Sequence[Part], outputs: Sequence[str]) -> Part:
        others = set(range(len(self.graph.nodes))).difference(*(part.nodes for part in parts))
        return self.graph.leading_to(dict.fromkeys(outputs), others)

    def _part(self, marks: Sequence[str]) -> Part:
        graph = self.graph
        outputs = (name for name in dict.fromkeys([*graph.outputs, *marks]) if name in graph.producers)
        return graph.leading_to(
            [n for n in outputs if graph.producers[n] not in self.corrected], self.corrected
        )

    def _judge(self, part: Part, name: str) -> Differences:
        # A case's tolerance is for its own outputs. Here every tensor is held to its own noise.
        settings = {"tolerance": None} | ({"reference": "none"} if self.has_good else {})
        with self.preparer.scratch() as scratch:
            (folder := scratch / name).mkdir()
            try:
                written = self.writer.write(part, folder, **settings)
                if written.cut.invented:
                    return {}
                judged = self.run(variant := written.variant)
                is_light = written.cut.info.nodes.keys().isdisjoint(HEAVY_OPERATORS)
                if judged.cell.outcome is Outcome.SKIPPED and is_light:
                    # INT8 and BF16 leave such a part as it is, and their converters refuse it.
                    judged = self.run(variant.replace(precision="fp32"))
                if judged.obstacle:
                    self.obstacles.append(judged.obstacle)
                    return {}
                # A runtime may lose a tensor that only we made an output, as ONNX Runtime 1.12 does.
                own = self.writer.cutter.graph.outputs
                return {
                    n: each for n, each in judged.differences.items() if each.sort != "missing" or n in own
                }
            except (CallError, InputError) as error:
                self.note(f"The {name} model cannot be run: {error.message}")
                self.obstacles += [f"the model could not be cut: {error.message}"]
                return {}
