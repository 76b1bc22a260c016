"""Faults on record, in the packaged file or a team's own, and what each says about versions."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

import platformdirs
import yaml
from pydantic import Field, model_validator

from harness.formats.checks import Evidence
from harness.formats.document import AnyCase, Format, Section, key_error, one_or_more, typed, validate
from harness.formats.errors import suggest
from harness.formats.outcomes import Kind
from harness.formats.results import Record
from harness.formats.values import parse_pattern
from harness.formats.versions import is_range, parse_version, version_key
from harness.formats.words import NAMES, name_of

PACKAGED = Path(__file__).parent / "data" / "known_faults.yaml"

Relation = Literal["fixed_in", "supported_since", "removed_in", "needs_at_least"]
Sight = Literal["build", "run"]
_UNVERIFIED = {"build": "Builds on {}, but was not run", "run": "Runs on {}, but is not verified"}
_HEADLINES = {
    "fixed_in": "Fixed in {}",
    "supported_since": "Supported since {}",
    "removed_in": "Removed in {}",
    "needs_at_least": "Needs {} or later",
}


class VersionFact(Record):
    """What one version has to do with an error."""

    relation: Relation
    version: str
    evidence: Evidence
    source: str
    reason: str
    product: str = "tensorrt"
    only: str | None = None
    """Set where a later version does not serve either: 8 for any 8.x, or a single release."""
    after: str | None = None
    """Set for a range: the last version seen to fail. One between the two may serve as well."""
    only_seen_to: Sight | None = None
    """Set where nothing verified the outputs on that version."""
    jetson: str | None = None
    """What it means for a Jetson, whose TensorRT comes with JetPack."""

    @property
    def headline(self) -> str:
        if self.only:
            return f"Needs {name_of(self.product)} {self.only}, and no other"
        if self.after and self.relation == "fixed_in" and not self.only_seen_to:
            return f"Fixed after {name_of(self.product)} {self.after}, no later than {self.version}"
        words = _UNVERIFIED[self.only_seen_to] if self.only_seen_to else _HEADLINES[self.relation]
        return words.format(f"{name_of(self.product)} {self.version}")


def needs_only(version: str, evidence: Evidence, source: str, reason: str) -> VersionFact:
    oldest = version if "." in version else f"{version}.0"
    return VersionFact(
        relation="needs_at_least",
        version=oldest,
        only=version,
        evidence=evidence,
        source=source,
        reason=reason,
    )


def _one_version(value: object) -> str:
    version = parse_version(value)
    if is_range(version) or not version_key(version):
        raise ValueError(f"'{value}' is not one version. Write it as 10.3 or 8.5.3.1")
    return version


def _parse_product(value: object) -> str:
    if (product := str(value).strip().lower()) not in NAMES:
        raise ValueError(f"'{value}' is not a product. {suggest(product, NAMES)}")
    return product


Version = Annotated[str, typed(_one_version)]
Pattern = Annotated[str, typed(parse_pattern, str)]


class Statement(Section):
    text: str
    source: str


class Fault(Section):
    """docs/explain.md describes the keys."""

    title: str
    pattern: Pattern | None = None
    signature: str | None = None
    near: Pattern | None = None
    kind: Annotated[Kind, AnyCase] | None = None
    product: Annotated[str, typed(_parse_product, str)] = "tensorrt"
    fixed_in: Version | None = None
    supported_since: Version | None = None
    removed_in: Version | None = None
    needs_at_least: Version | None = None
    needs: Version | None = None
    after: Version | None = None
    only_seen_to: Annotated[Sight, AnyCase] | None = None
    evidence: Annotated[Evidence, AnyCase] = "documented"
    source: str = ""
    example: str | None = None
    stated: Annotated[list[Statement], one_or_more(Statement)] = Field(default_factory=list)
    inferred: Annotated[list[str], one_or_more(str)] = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_grounds(self) -> Self:
        facts = self.facts()
        if facts and not self.source.strip():
            raise key_error("source", "a version needs a source", "Add a link, or say who found it and how.")
        if facts and self.pattern is not None and not self.near and re.search(self.pattern, ""):
            raise key_error("pattern", "it matches every error", "Give words of this fault's own message.")
        if not (facts or self.signature) and self.pattern is None:
            raise key_error("pattern", "this key is missing", "Add it.")
        return self

    def facts(self) -> list[VersionFact]:
        shared = {"evidence": self.evidence, "source": self.source, "reason": f"{self.title.rstrip('.')}."}
        facts = [
            VersionFact.model_validate({"relation": relation, "version": version, **shared})
            for relation in get_args(Relation)
            if (version := getattr(self, relation))
        ]
        if self.needs:
            facts.append(needs_only(self.needs, self.evidence, self.source, shared["reason"]))
        limits = self.model_dump(include={"product", "after", "only_seen_to"})
        return [fact.replace(**limits) for fact in facts]

    def matches(self, kind: Kind, signature: str | None, message: str, log: str) -> bool:
        is_alike = bool(self.signature and self.signature == signature) or (
            self.pattern is not None and bool(re.search(self.pattern, message))
        )
        return is_alike and self.kind in (None, Kind.OTHER, kind) and bool(re.search(self.near or "", log))


class FaultFile(Section):
    format: Format = 1
    faults: list[Fault] = Field(default_factory=list)


@cache
def packaged_faults() -> list[Fault]:
    # The reader that gives a user's mistakes their line numbers is too slow for a file of this size.
    return FaultFile.model_validate(yaml.load(PACKAGED.read_bytes(), yaml.CSafeLoader)).faults


def own_faults(files: Sequence[Path] = ()) -> dict[Path, list[Fault]]:
    """From these files, and from the one in the user's configuration."""
    from harness.formats.yaml_file import read_document

    usual = platformdirs.user_config_path("trt-harness") / PACKAGED.name
    documents = {path: read_document(path) for path in [*files, *([usual] if usual.exists() else [])]}
    return {path: validate(FaultFile, each, each.data).faults for path, each in documents.items()}
