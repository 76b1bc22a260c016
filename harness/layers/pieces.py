"""Cuts a graph into short pieces, each to be run on the reference's values.

In a piece no mark undoes a fusion, no earlier noise hides an error, and no later node damps it.
"""

from collections.abc import Collection
from dataclasses import replace

from harness.reduce.graph import Graph, Part

# A piece is twice this long and starts this far from the next, so a fusion of this length is whole in one.
_STEP = 12
# With so many builds, the pieces of one lie a piece apart.
_BUILDS = 4
# A runtime moves a Q/DQ pair through these.
_MOVES = ("Flatten", "Identity", "MaxPool", "Reshape", "Slice", "Split", "Squeeze", "Transpose", "Unsqueeze")


def cut_out(graph: Graph, nodes: Collection[int], *, is_bare: bool = False) -> Part:
    """With the Q/DQ pairs that they read. On a float input, a quantized node would get another kernel."""
    kept = set(nodes)
    for parent in {each for index in nodes for each in graph.parents(index)}:
        path = [parent]
        while graph.nodes[path[-1]].operator in _MOVES and (earlier := graph.parents(path[-1])):
            path.append(earlier[0])
        kept.update(path if graph.nodes[path[-1]].operator == "DequantizeLinear" else ())
    return graph.part(replace(graph.with_helpers(kept), is_bare=is_bare))


def cut_into_pieces(graph: Graph, markable: Collection[str]) -> list[list[Part]]:
    """The pieces of each build, in the graph's order. A piece gives the tensors that later nodes read."""
    used = graph.leading_to([name for name in graph.outputs if name in graph.producers], ()).nodes
    data = [index for index in used if not graph.nodes[index].is_helper]
    if (step := min(_STEP, len(data) // 4)) < 2:
        return []

    def piece(end: int) -> Part:
        part = cut_out(graph, data[max(end - 2 * step, 0) : end])
        return Part(part.nodes, tuple(name for name in part.outputs if name in markable))

    # One stops just short of the outputs, where a softmax may be too sure of itself to show an error.
    ends = [*reversed(range(len(data) - max(step // 3, 2), step, -step)), len(data)]
    pieces = [each for each in map(piece, ends) if each.outputs]
    return [pieces[start::_BUILDS] for start in range(min(_BUILDS, len(pieces)))]
