"""What the catalog's tables say about an error: a missing name, operator, GPU or library."""

import re
from collections.abc import Iterator
from typing import Any

from harness.catalog import operators, releases
from harness.catalog.faults import VersionFact, needs_only, packaged_faults
from harness.catalog.names import missing_names, names
from harness.formats.versions import version_key

_LIBRARY = re.compile(
    r"\b(lib(?:nvinfer(?:_plugin)?|nvonnxparser|nvparsers)\.so\.(\d+))[.\d]*(?:: cannot open| => not found)"
    r"|\b((?:nvinfer(?:_plugin)?|nvonnxparser)_(\d\d)\.dll)"
)
_SONAME = "https://github.com/NVIDIA/TensorRT/blob/v10.0.1/CMakeLists.txt"
_ENGINE = re.compile(r"expecting library version [\d.]+ got ([1-9][\d.]*\d)")
_REBUILD = "https://github.com/NVIDIA/retinanet-examples/issues/314"


def facts_about(error: str, log: str, product: str) -> list[VersionFact]:
    facts = [fact for name in missing_names(error, product) for fact in name.facts()]
    # Checks that many operators share leave the operator to an earlier line.
    node = re.search(r"While parsing node number \d+ \[\w+", log)
    limit = operators.limit_support(f"{node[0] if node else ''} {error}", product)
    facts += _support_facts(limit, product, "Earlier parsers refuse this: {}.")
    if product != "tensorrt":
        return facts
    if gpu := re.search(r"Unsupported SM: 0x([\da-f]{1,2})0(\d)\b|Target GPU SM (\d{1,2})(\d)\b", error):
        facts += _gpu_facts(f"{int(gpu[1], 16)}.{gpu[2]}" if gpu[1] else f"{gpu[3]}.{gpu[4]}")
    if library := _LIBRARY.search(error):
        name, major = filter(None, library.groups())
        reason = (
            f"Only TensorRT {major} has {name}. If that is installed, put its lib folder on the library path."
        )
        facts.append(needs_only(major, "documented", _SONAME, reason))
    if engine := _ENGINE.search(error):
        reason = f"TensorRT {engine[1]} built this engine. Load it with that, or build it again."
        facts.append(needs_only(engine[1], "documented", _REBUILD, reason))
    return facts


def operator_facts(operator: str, product: str, version: str) -> Iterator[VersionFact]:
    """Any release misses one of NVIDIA's plugins if they are not loaded, so a plugin takes a version."""
    known = operators.parsers(product)
    if known and (version or operator in known[-1].operators):
        support = operators.operator_support(operator, product)
        yield from _support_facts(support, product, "Earlier parsers lack {}.")
        having = [place for place, parser in enumerate(known) if parser.has(operator)]
        if having and (without := known[having[-1] + 1 :]):
            yield VersionFact(
                relation="removed_in",
                version=without[0].release,
                product=product,
                evidence=without[0].evidence,
                source=without[0].source,
                reason=f"{operator} was removed.",
            )


def _support_facts(support: operators.Support | None, product: str, reason: str) -> Iterator[VersionFact]:
    """Nothing for what the oldest parser on record has, since it may have come earlier."""
    if support and support.since and support.since != operators.parsers(product)[0].release:
        yield VersionFact(
            relation="supported_since",
            version=support.since,
            product=product,
            evidence=support.evidence,
            source=support.source,
            reason=reason.format(support.what),
        )


def _gpu_facts(capability: str) -> Iterator[VersionFact]:
    for limit in releases.gpu_limits():
        if capability in limit.adds.split():
            reason = f"Earlier releases do not support a GPU of compute capability {capability}."
            source = limit.source.split()[0]
            yield VersionFact(
                relation="needs_at_least",
                version=limit.before,
                evidence="documented",
                source=source,
                reason=reason,
            )
    for release in releases.tensorrt_releases():
        if release.source and version_key(release.min_capability) > version_key(capability):
            yield VersionFact(
                relation="removed_in",
                version=".".join(release.version.split(".")[:2]),
                evidence="documented",
                source=release.source.split()[-1],
                reason=f"A GPU of compute capability {capability} takes an older release.",
            )
            return


def searchable_knowledge() -> list[dict[str, Any]]:
    """For a page to embed, as JSON. Each entry has `headline`, `evidence`, `source` and `reason`.

    `name` is a word that finds it by itself.
    An error finds it by a fault's `pattern`, `near` and `kind`, or by a missing name's `key`.
    """
    found: list[tuple[VersionFact, dict[str, Any]]] = []
    for fault in packaged_faults():
        clues = fault.model_dump(include={"pattern", "near", "kind"}, exclude_none=True)
        found += [(fact, clues) for fact in fault.facts()]
    for name in names().values():
        word = name.name.removesuffix(".h").rpartition(".")[2]
        found += [(fact, {"name": word, "key": f"{name.language} {name.name}"}) for fact in name.facts()]
    for product in operators.PRODUCTS:
        for operator in sorted(operators.parsers(product)[-1].operators):
            found += [(fact, {"name": operator}) for fact in operator_facts(operator, product, "")]
    return [
        {"headline": fact.headline, "name": None}
        | {key: getattr(fact, key) for key in ("evidence", "source", "reason", "product")}
        | clues
        for fact, clues in found
    ]
