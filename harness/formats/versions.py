"""Versions as people ask for them: exact, partial, a range, or `latest`."""

import re
from functools import lru_cache

from packaging.specifiers import InvalidSpecifier, SpecifierSet

LATEST = "latest"


@lru_cache(maxsize=1024)
def version_key(version: str) -> tuple[int, ...]:
    """Sorts 10.9 before 10.10, and takes NGC tags and driver numbers too."""
    numbers = re.match(r"\d+(\.\d+)*", version)
    return tuple(map(int, numbers[0].split("."))) if numbers else ()


def is_range(asked: str) -> bool:
    return asked.startswith(("<", ">", "=", "!", "~")) or asked.endswith("*")


def parse_version(value: object) -> str:
    text = str(value).strip().lower().removeprefix("v").removesuffix("-py3")
    if is_range(text):
        try:
            _specifier(text)
        except InvalidSpecifier:
            raise ValueError(f"'{value}' is not a range. Write it as \">=10.3,<11\"") from None
    elif text != LATEST and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})*(\.?(a|b|rc|post|dev)[0-9]+)*", text):
        raise ValueError(f"'{value}' is not a version. Write it as 10.3, 8.5.3.1, \">=10\" or latest")
    return text


def matches(version: str, asked: str) -> bool:
    """Whether a release is one that `asked` can mean: 10.3 means every 10.3.x."""
    if asked == LATEST:
        return True
    key = version_key(version)
    if is_range(asked):
        # Compare only as many parts as were typed, so that <=1.5 includes 1.5.0.114.
        return bool(key) and all(
            clause.contains(".".join(map(str, key[: len(version_key(clause.version))])))
            if clause.operator != "~="
            else clause.contains(".".join(map(str, key)))
            for clause in _specifier(asked)
        )
    wanted = version_key(asked)
    return (*key, 0, 0, 0)[: len(wanted)] == wanted


def agree(one: str, other: str) -> bool:
    """Whether two statements of a version, of any precision, can be the same release."""
    return all(a == b for a, b in zip(version_key(one), version_key(other), strict=False))


def _specifier(asked: str) -> SpecifierSet:
    return SpecifierSet(asked if asked[0] in "<>=!~" else f"=={asked}")
