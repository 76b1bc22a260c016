"""The runtimes, from catalog/data/runtimes.toml. They are read here because they are keys of a matrix."""

import tomllib
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from harness.formats import shipped

Spans = dict[str, dict[str, str]]
"""By name: `since`, `until` (the first release without it), `trtexec_flags` and `source`."""


@dataclass(frozen=True)
class RuntimeEntry:
    title: str
    part_of: str = ""
    """The runtime whose releases it comes with, and whose facts hold for it."""
    wheels: Literal["plain", "nvidia"] = "plain"
    """NVIDIA has a wheel for each major version of CUDA."""
    on_cpu: bool = False
    is_slow_to_start: bool = False
    """Its process is worth keeping from one cell to the next."""
    oldest: str = ""
    options: list[str] = field(default_factory=list)
    """Those of a case that it takes, beside the ones that change the graph."""
    variables: dict[str, str] = field(default_factory=dict)
    """For its worker, unless the host sets them."""
    features: Spans = field(default_factory=dict)
    tactic_sources: Spans = field(default_factory=dict)
    denied_operators: Spans = field(default_factory=dict)
    """Its parser takes these, yet says that it does not."""


RUNTIMES = {name: RuntimeEntry(**keys) for name, keys in tomllib.loads(shipped.RUNTIMES.read_text()).items()}
RUNTIME_PACKAGES = tuple(name for name, entry in RUNTIMES.items() if not entry.part_of)


class Runtime(StrEnum):
    vars().update({name.upper().replace("-", "_"): name for name in RUNTIMES})

    @property
    def package(self) -> str:
        """The key of this runtime's version in `versions`."""
        return RUNTIMES[self].part_of or str(self)

    @property
    def facts(self) -> RuntimeEntry:
        return RUNTIMES[self.package]
