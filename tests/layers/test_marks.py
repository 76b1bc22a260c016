"""The choice of marks, on chains of nodes whose fault is scripted."""

import pytest

from harness.formats.results import Difference
from harness.layers.search import MOST_LOOKS, Search, spread
from harness.reduce.graph import Graph, Node


def chain(length):
    """Node n gives the tensor n. Every fifth also reads a shortcut."""
    reads = [[str(n - 1), *([str(n - 5)] if n % 5 == 0 else [])] for n in range(length)]
    nodes = [Node(f"node{n}", "Op", reads[n], [str(n)]) for n in range(length)]
    return Graph(nodes, [str(length - 1)])


def search(length, start, end, size=1, refused=(), is_steady=True):
    """The nodes from `start` to `end` are fused, and wrong for as long as they are."""
    graph = chain(length)

    def judge(names, is_wrong):
        return {n: Difference(output=n, sort="values" if is_wrong and int(n) >= end else None) for n in names}

    def look(marks):
        is_fused = is_steady and not any(start <= int(name) < end for name in marks)
        return {} if set(marks) & set(refused) else judge([*marks, *graph.outputs], is_fused)

    found = Search(graph, dict.fromkeys(map(str, range(length)), size), look, judge(graph.outputs, True))
    return found if found.run() else None


@pytest.mark.parametrize("place", [0, 77, 298, 299])
def test_a_fault_that_marks_leave_alone_takes_one_build(place):
    found = search(300, place, place)
    assert (found.first, found.span, found.hiding, found.looks) == (str(place), [place], set(), 1)


@pytest.mark.parametrize("length", [2, 3, 7])
def test_a_fusion_is_found_wherever_it_lies(length):
    for start in range(0, 200 - length, 29):
        found = search(200, start, end := start + length - 1)
        assert (found.first, found.is_settled) == (str(end), True)
        # Where the builds ran out, the span is too long and never too short.
        assert set(found.span) == set(range(start, end + 1)) or (found.open and found.span[0] <= start)
        assert found.hiding
        assert found.looks <= MOST_LOOKS


def test_tensors_too_large_for_one_build_are_narrowed_down():
    found = search(300, 123, 123, size=4 << 20)
    assert (found.span, found.looks <= 4) == ([123], True)
    assert spread(["a", "b"], {"a": 1 << 30, "b": 1 << 30}) == ["a"]


def test_a_mark_that_breaks_the_build_is_not_taken_for_a_fusion():
    found = search(100, 50, 50, refused=["49"])
    assert (found.span, found.hiding) == ([49, 50], set())


def test_a_wrong_tensor_that_a_later_build_loses_has_not_been_cured():
    shown = {"19": Difference(output="19", sort="values")}

    def look(marks):
        kept = [name for name in marks if name == "19" or name not in shown]
        found = {name: Difference(output=name, sort="values" if int(name) >= 9 else None) for name in kept}
        shown.update(found)
        return found

    found = Search(chain(20), dict.fromkeys(map(str, range(20)), 8 << 20), look, dict(shown))
    assert found.run()
    assert (9 in found.span, found.hiding) == (True, set())


def test_a_fault_that_does_not_come_again_names_nothing():
    assert search(100, 50, 50, is_steady=False) is None
    assert search(2, 0, 1, is_steady=False) is None


@pytest.mark.parametrize(("error", "first"), [(0.003, "7"), (0.3, "2")])
def test_only_a_slight_error_that_dies_out_is_passed_over(error, first):
    errors = {"2": error, "7": 0.1, "8": 0.1, "9": 0.1}
    seen = {name: Difference(output=name) for name in map(str, range(10))}
    seen |= {n: Difference(output=n, sort="values", relative_l2=e, noise_l2=1e-3) for n, e in errors.items()}
    found = Search(chain(10), dict.fromkeys(seen, 1), lambda _: seen, {"9": seen["9"]})
    assert found.run()
    assert found.first == first


def test_a_slight_error_is_followed_back_through_the_noise_that_hides_it():
    def judge(name):
        place = int(name)
        sort = "values" if place in (100, 299) else None
        return Difference(output=name, sort=sort, relative_l2=0.05 * (place >= 100), noise_l2=0.1)

    def look(marks):
        names = [*marks, "299"]
        return {n: Difference(output=n) if "99" in marks else judge(n) for n in names}

    found = Search(chain(300), dict.fromkeys(map(str, range(300)), 1), look, {"299": judge("299")})
    assert found.run()
    assert (found.first, found.span) == ("100", [99, 100])
