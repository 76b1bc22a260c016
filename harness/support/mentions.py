"""Each place where a post names a version, and the choice among them."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum

from harness.formats.versions import agree
from harness.support.post_patterns import Claim

MOST_MENTIONS = 50
MOST_NAMED = 5


class Source(IntEnum):
    DRIVER_LIMIT = 0
    PROSE = 1
    TOOL = 2
    FIELD = 3


@dataclass(frozen=True)
class Mention:
    value: str
    source: Source
    claim: Claim
    is_folder: bool = False

    @property
    def works(self) -> bool:
        return self.claim < Claim.NEITHER


def choose(mentions: list[Mention], *, has_field: bool) -> Mention | None:
    """What works comes last. Then a field wins, then what tools printed, then the words nearby."""
    candidates = mentions
    if has_field and not any(each.works for each in mentions if each.source is Source.FIELD):
        # Beside a blank field, prose often names the version that worked.
        candidates = [each for each in mentions if each.source > Source.PROSE or each.claim is Claim.FAILS]

    def promise(mention: Mention) -> tuple[bool, Source, Claim, int]:
        elsewhere = sum(each.claim for each in mentions if _is_same(each.value, mention.value))
        is_likely = not mention.works and mention.source is not Source.DRIVER_LIMIT
        return is_likely, mention.source, mention.claim, max(-1, min(elsewhere, 1))

    best = max(candidates, key=promise, default=None)
    return best and _in_full(best, mentions)


def _in_full(chosen: Mention, mentions: list[Mention]) -> Mention:
    """A title says 8.4 or 2060, and a later line says 8.4.0.6 or RTX 2060. Only a field adds to a field."""
    version, card = f"{chosen.value}.", f" {chosen.value.lower()}"
    fuller = [
        each.value
        for each in mentions
        if (each.value.startswith(version) or each.value.lower().endswith(card))
        and not (each.works or (each.is_folder and chosen.source is Source.TOOL))
        and (each.source is Source.FIELD or chosen.source is not Source.FIELD)
    ]
    return replace(chosen, value=max(fuller, key=len, default=chosen.value))


def _is_same(one: str, other: str) -> bool:
    return one == other or (bool(re.fullmatch(r"[\d.]+", one + other)) and agree(one, other))


def rivals(chosen: Mention, mentions: list[Mention]) -> list[str]:
    values = dict.fromkeys(each.value for each in mentions if each.source is not Source.DRIVER_LIMIT)
    return [value for value in values if not _is_same(value, chosen.value)][:MOST_NAMED]
