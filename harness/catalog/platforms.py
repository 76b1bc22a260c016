"""Which TensorRT comes with each release of JetPack, DeepStream, Triton and the like."""

import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from harness.catalog.releases import ngc_images, read_rows
from harness.formats.versions import agree, matches, version_key


@dataclass(frozen=True)
class Platform:
    title: str
    ships_tensorrt: bool = True
    """Otherwise it is only built with one, and may load another."""
    is_jetson: bool = False
    tags_of: str = ""
    """The platform by whose versions its releases go too, where they have no row of their own."""
    on_jetson: str = ""
    """Its build for a Jetson."""
    in_image: dict[str, str] = field(default_factory=dict)
    """Its other builds, by a part of their image's name."""


_KEYS = tomllib.loads((Path(__file__).parent / "data" / "platforms.toml").read_text(encoding="utf-8"))
PLATFORMS = {name: Platform(**keys) for name, keys in _KEYS.items()}


@dataclass(frozen=True)
class PlatformRelease:
    platform: str
    """A key of `PLATFORMS`."""
    version: str
    tensorrt: str = ""
    """What it ships, or is built with."""
    cuda: str = ""
    cudnn: str = ""
    base: str = ""
    """The release whose stack it has, such as `jetpack 6.0`."""
    last_for: str = ""
    """The Jetson modules that no later JetPack supports."""
    source: str = ""

    @property
    def facts(self) -> Platform:
        return PLATFORMS[self.platform]

    def __str__(self) -> str:
        return f"{self.facts.title} {self.version}"


@cache
def platform_releases(platform: str) -> list[PlatformRelease]:
    """Oldest first, each with the stack of its base."""
    if platform == "ngc":
        return [
            PlatformRelease(platform, row.tag, row.tensorrt, row.cuda, row.cudnn, source=row.source)
            for row in ngc_images()
        ]
    return [_with_base(row) for row in read_rows("platforms", PlatformRelease) if row.platform == platform]


def platform_release(platform: str, version: str) -> PlatformRelease | None:
    """A partial version, such as JetPack 5, gets only what all of its releases share."""
    releases = platform_releases(platform)
    exact = [row for row in releases if matches(row.version, version) and matches(version, row.version)]
    meant = [row for row in releases if agree(row.version, version)] if version_key(version) else []
    # "JetPack 4.6" is a release of its own, but "JetPack 6" is a family.
    meant = exact if exact and "." in version else meant
    if not meant:
        return None
    return replace(
        meant[0],
        version=version,
        tensorrt=_shared([row.tensorrt for row in meant]),
        cuda=_shared([row.cuda for row in meant]),
        cudnn=_shared([row.cudnn for row in meant]),
    )


def release_in(platform: str, version: str, image: str, *, is_jetson: bool) -> PlatformRelease:
    """Of the platform's build for that image and machine. One that is not on record has no stack."""
    builds = [build for part, build in PLATFORMS[platform].in_image.items() if part in image]
    build = next(iter(builds), (is_jetson and PLATFORMS[platform].on_jetson) or platform)
    found = platform_release(build, version) or platform_release(PLATFORMS[build].tags_of, version)
    return replace(found, platform=build) if found else PlatformRelease(build, version)


def first_with(platform: str, tensorrt: str) -> PlatformRelease | None:
    """The oldest release that has this TensorRT or a later one."""
    wanted = version_key(tensorrt)
    return next((row for row in platform_releases(platform) if version_key(row.tensorrt) >= wanted), None)


def _with_base(row: PlatformRelease) -> PlatformRelease:
    base = platform_release(*row.base.split()) if row.base else None
    return replace(row, tensorrt=base.tensorrt, cuda=base.cuda, cudnn=base.cudnn) if base else row


def _shared(versions: list[str]) -> str:
    parts = []
    for column in zip(*(version.split(".") for version in versions), strict=False):
        if len(set(column)) > 1:
            break
        parts.append(column[0])
    return ".".join(parts)
