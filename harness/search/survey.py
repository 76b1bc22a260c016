"""What the catalog knows against a model, release by release. Nothing is run."""

from dataclasses import dataclass
from itertools import groupby

from harness.catalog import apt, platforms, releases
from harness.catalog.lacks import Demands, doubts, find_lacks, unjudged
from harness.catalog.operators import PRODUCTS, Parser, parser_of, parsers
from harness.formats.checks import Check, Lack
from harness.formats.environment import Environment
from harness.formats.errors import InputError
from harness.formats.versions import LATEST, is_range, matches, version_key
from harness.formats.words import name_of


@dataclass(frozen=True)
class Asked:
    """A release to check. One outside the data has no parser."""

    environment: Environment
    product: str
    version: str
    parser: Parser | None


class Survey:
    """One model against every release of one product."""

    def __init__(self, demands: Demands, product: str) -> None:
        self.demands, self.product = demands, product
        self.lacks = find_lacks(demands, product)
        self.doubts = {parser.release: doubts(demands, parser) for parser in parsers(product)}
        self.releases = list(self.lacks)
        self.clear = [each for each in self.releases if not (self.lacks[each] or self.doubts[each])]

    @property
    def is_refused(self) -> bool:
        """Every release lacks something."""
        return all(self.lacks.values())

    @property
    def clear_places(self) -> list[int]:
        return list(map(self.releases.index, self.clear))

    @property
    def newest_clear(self) -> list[str]:
        """The last unbroken run of releases with nothing against the model."""
        runs = [list(run) for is_clear, run in groupby(self.releases, self.clear.__contains__) if is_clear]
        return runs[-1]

    def against(self, asked: Asked) -> list[Lack]:
        return self.lacks[asked.parser.release] if asked.parser else []

    def unjudged(self, asked: Asked) -> list[str]:
        return unjudged(self.demands, asked.parser) if asked.parser else []

    def upgrade(self, release: str) -> str | None:
        """Not a lone clear release on the way, since the answer goes for later ones too."""
        first = self.newest_clear[0] if self.clear else None
        return first if first and version_key(first) > version_key(release) else None

    def check(self, asked: Asked, case: str, variant: dict[str, str]) -> Check:
        return Check(
            case=case,
            variant=variant,
            environment=asked.environment.as_json(),
            product=self.product,
            release=asked.parser.release if asked.parser else asked.version,
            is_known=asked.parser is not None,
            unsupported=self.against(asked),
            minimum=next(iter(self.clear), None),
        )


def every_release() -> list[Asked]:
    return [each for product in PRODUCTS for each in releases_in(Environment(((product, ">=0"),)))]


def releases_in(environment: Environment) -> list[Asked]:
    """From the catalog alone. A range means every release in it that the data has."""
    key = next(filter(environment.get, (*PRODUCTS, "ngc", "tarball")), None)
    if key is None and (jetpack := environment.get("packages.jetpack")):
        return releases_in(Environment((("tensorrt", _in_jetpack(str(jetpack))),)))
    if key is None or environment.get("onnxruntime"):
        raise InputError(
            f"--env {environment} names no release of TensorRT or TensorRT-RTX",
            "Give tensorrt=, tensorrt-rtx=, ngc= or jetpack=. For anything else, use `harness run`.",
        )
    text, product = str(environment.get(key)), key if key in PRODUCTS else "tensorrt"
    known = (
        [each.tag for each in releases.ngc_images()]
        if key == "ngc"
        else [each.release for each in parsers(product)]
    )
    if key != "tarball" and (text == LATEST or is_range(text)):
        if not (chosen := [each for each in known if matches(each, text)]):
            raise InputError(f"the data has no {name_of(key)} {text}", f"It has {known[0]} to {known[-1]}.")
        if text == LATEST:
            return releases_in(environment.replace({key: chosen[-1]}))
        # As a row of the data, 8.6 is 8.6.0, where a user's 8.6 is the newest 8.6.
        rows = {each.release: each for each in parsers(product) if key == product}
        named = {each: environment.replace({key: each}) for each in chosen}
        return [
            Asked(env, product, each, rows[each]) if rows else releases_in(env)[0]
            for each, env in named.items()
        ]
    version = _version(environment, key, text)
    parser, order = parser_of(product, version), [version_key(each.release)[:2] for each in parsers(product)]
    if parser and len(minor := version_key(version)[:2]) == 2 and minor not in order:
        near = ", ".join(each.release for each in parsers(product)[parsers(product).index(parser) :][:2])
        raise InputError(f"{name_of(product)} has no release {version}", f"The nearest are {near}.")
    return [Asked(environment, product, version, parser)]


def _in_jetpack(version: str) -> str:
    release = None if is_range(version) else platforms.platform_release("jetpack", version)
    if not (release and "." in release.tensorrt):
        raise InputError(
            f"the TensorRT of JetPack {version} is not known", "Name one release, such as 5.1.2."
        )
    return release.tensorrt


def _version(environment: Environment, key: str, text: str) -> str:
    if key == "tarball":
        return apt.read_tarball_name(environment.path(key))[0]
    if key != "ngc":
        return text
    if not ((image := releases.ngc_image(text)) and image.tensorrt):
        raise InputError(f"the TensorRT of NGC {text} is not known", "Name the release, as in tensorrt=10.3.")
    return image.tensorrt


def lacking(demands: Demands, key: str, versions: list[str]) -> dict[int, bool]:
    """Whether each release on an axis lacks anything, by its place. Those outside the data are left out."""
    product = "tensorrt" if key == "ngc" else key
    if key == "ngc":
        versions = [image.tensorrt if (image := releases.ngc_image(tag)) else "" for tag in versions]
    found = find_lacks(demands, product)
    places = {place: parser_of(product, version) for place, version in enumerate(versions)}
    return {place: bool(found[parser.release]) for place, parser in places.items() if parser}


def expected_boundaries(lacks: dict[int, bool], start: int) -> list[tuple[int, int]]:
    """The nearest place that lacks nothing, after `start` and then before it, each with its neighbour."""
    clear = [place for place in lacks if lacks.get(start) and not lacks[place]]
    later = [(place, place - 1) for place in clear if place > start]
    earlier = [(place, place + 1) for place in clear if place < start]
    return later[:1] + earlier[-1:]
