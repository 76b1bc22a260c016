"""Items in groups, which keep the order of their first appearance."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def group_by(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def consecutive(places: Sequence[int]) -> list[list[int]]:
    """The runs of neighbours among places that are in order, up or down."""
    runs = itertools.groupby(enumerate(places), lambda item: abs(item[1] - places[0]) - item[0])
    return [[place for _, place in run] for _, run in runs]
