"""What `harness check` answers."""

from typing import Any, Literal

from harness.formats.results import Answer, Record, Unsupported

Evidence = Literal["measured", "documented", "inferred"]


class Lack(Unsupported):
    """An operator that a release does not have, or not as these nodes use it."""

    limit: str | None = None
    """What it cannot take of the operator. Null if it does not have it at all."""
    effect: Literal["refused", "ignored"] = "refused"
    """What is ignored gives no error, and wrong outputs."""
    supported_since: str | None = None
    """The later release from which on nothing is known against these nodes."""
    evidence: Evidence
    source: str
    instead: str | None = None
    opset: int | None = None
    """One at which exporters write the same thing in another way."""


class Check(Record):
    """One model against one release."""

    case: str
    variant: dict[str, str] = {}
    environment: dict[str, Any]
    product: str
    release: str
    is_known: bool = True
    """False for a release outside the data, of which nothing is claimed."""
    unsupported: list[Lack] = []
    minimum: str | None = None
    """The product's oldest release with nothing known against the model. Null if none, or if it is unsure."""
    notes: list[str] = []
    headline: str = ""


class Checks(Answer):
    checks: list[Check]
    answer: str
    """All of it, as the terminal shows it."""
    exit_code: int
