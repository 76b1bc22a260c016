"""What each parser lacks for one model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from harness.catalog.operators import FUNCTIONS, Limit, Parser, instead_of, limits, parsers
from harness.formats.checks import Lack

_MOST_OPERANDS = 8


@dataclass(frozen=True)
class Use:
    """Nodes that are alike in all that a limit can ask about."""

    op_type: str
    nodes: list[str]
    facts: dict[str, Any]
    is_call: bool = False


@dataclass(frozen=True)
class Demands:
    opset: int
    uses: list[Use]
    has_plugins: bool = False
    """The case brings its own, which may supply any operator."""

    @cached_property
    def met(self) -> list[tuple[Use, list[Limit]]]:
        return [(use, limits_met(use, self.opset)) for use in self.uses]


def find_lacks(demands: Demands, product: str) -> dict[str, list[Lack]]:
    """By release, oldest first."""
    known = parsers(product)
    found: list[dict[tuple[str, str | None, str | None], Lack]] = [{} for _ in known]
    for use, met in demands.met:
        rows = [_lacks(use, met, parser, demands.has_plugins) for parser in known]
        # One release may take what those after it refuse again, so the last run of clear ones counts.
        start = max(
            (place for place in range(1, len(rows)) if rows[place - 1] and not rows[place]), default=0
        )
        for place, lacks in enumerate(rows):
            clear = known[start] if start > place else None
            is_sure = clear and not any(limit.may_hold_for(clear) for limit in met)
            since = clear.release if clear and is_sure else None
            for lack in lacks:
                lack.supported_since = since
                found[place].setdefault((lack.op_type, lack.limit, since), lack).nodes += use.nodes
    return {parser.release: list(lacks.values()) for parser, lacks in zip(known, found, strict=True)}


def doubts(demands: Demands, parser: Parser) -> dict[str, Limit]:
    """By operator, the limits that other releases have and this one is not known to be free of."""
    return {use.op_type: limit for use, met in demands.met for limit in met if limit.may_hold_for(parser)}


def unjudged(demands: Demands, parser: Parser) -> list[str]:
    """Operators that the data does not list for this parser, and that it may take all the same."""
    absent = (use.op_type for use in demands.uses if not (use.is_call or parser.has(use.op_type)))
    return [name for name in dict.fromkeys(absent) if _may_have(parser, name, demands.has_plugins)]


def limits_met(use: Use, opset: int) -> list[Limit]:
    """Those whose condition the nodes meet, in whichever releases they hold."""
    operands = {key: [*use.facts.get(key, []), *[None] * _MOST_OPERANDS] for key in ("x", "y")}
    types = {tensor.get("type") for tensors in operands.values() for tensor in tensors if tensor}
    facts = use.facts | operands | {"opset": opset, "uses": lambda *names: not types.isdisjoint(names)}
    named = [each for each in limits() if use.op_type in (each.operators or [use.op_type])]
    return [] if use.is_call else [limit for limit in named if _holds(limit.when, facts)]


def _holds(condition: str, facts: dict[str, Any]) -> bool:
    from jinja2 import UndefinedError

    try:
        return bool(_compiled(condition)(facts))
    except (UndefinedError, TypeError):
        # What is not known of a node never counts against it.
        return False


@cache
def _compiled(condition: str) -> Callable[[dict[str, Any]], object]:
    # Every run imports this module before its first cell, and few evaluate a limit.
    from jinja2 import Environment, StrictUndefined

    return Environment(undefined=StrictUndefined).compile_expression(condition, undefined_to_none=False)


def _may_have(parser: Parser, operator: str, has_plugins: bool) -> bool:
    # Release notes do not name all of NVIDIA's own operators.
    is_unlisted = operator.startswith("TRT_") and not any(
        each.has(operator) for each in parsers(parser.product)
    )
    return has_plugins or (is_unlisted and parser.product == "tensorrt")


def _lacks(use: Use, met: list[Limit], parser: Parser, has_plugins: bool) -> list[Lack]:
    name = use.op_type
    if parser.has(name):
        return [
            _lack(use, limit.instead, limit=limit.limit, effect=limit.effect, **limit.grounds(parser))
            for limit in met
            if limit.holds_for(parser)
        ]
    grounds = {"evidence": parser.evidence, "source": parser.source}
    if _may_have(parser, name, has_plugins) or (use.is_call and parser.has(FUNCTIONS)):
        return []
    if use.is_call:
        advice = "Inline the model's functions with `onnx.inliner.inline_local_functions`."
        return [_lack(use, advice, limit="a function of the model's own", **grounds)]
    advice = "Replace those nodes, or load a plugin of the operator's name with the option `plugins`."
    return [_lack(use, instead_of(name) or advice, **grounds)]


def _lack(use: Use, instead: str | int, **fields: Any) -> Lack:
    way = {"opset": instead} if isinstance(instead, int) else {"instead": instead or None}
    return Lack(op_type=use.op_type, **way, **fields)
