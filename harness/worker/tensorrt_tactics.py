"""Records, replays and leaves out the builder's choices, through IAlgorithmSelector.

A choice reads IMPLEMENTATION:TACTIC/FORMATS, since one kernel may be offered for several tensor formats.
The inspector and the log tell less of it, and what they tell matches each choice that agrees so far.
"""

import re
import zlib
from typing import Any, Dict, List, NamedTuple, Optional

from .events import MARK, Json, UnsupportedError, log

# The builder adds these where the formats of two layers differ, so they come and go with other choices.
COPY = "Reformatting CopyNode"
_CHOICE = re.compile(r"(?:([\w-]+):)?(0x[0-9a-fA-F]{1,16})(?:/([0-9a-f]{8}))?", re.ASCII)


class Tactic(NamedTuple):
    implementation: str
    """A number, or the layer's type where the inspector told it."""
    number: int
    formats: str


def read_tactic(choice: str) -> Optional[Tactic]:
    """None for a compiled layer, which has only its kernel's name. No version can be asked for that."""
    found = _CHOICE.fullmatch(choice)
    return Tactic(found[1] or "", int(found[2], 16), found[3] or "") if found else None


def _is_choice(asked: str, choice: str, in_any_format: bool = False) -> bool:
    wanted, found = read_tactic(asked), read_tactic(choice)
    if not (wanted and found):
        return False
    return (
        wanted.number == found.number
        and (wanted.implementation == found.implementation or not wanted.implementation.isdigit())
        and (in_any_format or wanted.formats in ("", found.formats))
    )


def _describe(context: Any, algorithm: Any) -> str:
    formats = []
    for index in range(context.num_inputs + context.num_outputs):
        tensor = algorithm.get_algorithm_io_info(index)
        is_new = hasattr(tensor, "vectorized_dim")
        layout = ["vectorized_dim", "components_per_element"] if is_new else ["tensor_format"]
        formats += [str(getattr(tensor, name, "")) for name in ["dtype", "strides", *layout]]
    variant, checksum = algorithm.algorithm_variant, zlib.crc32(" ".join(formats).encode())
    return f"{variant.implementation}:{variant.tactic % 2**64:#018x}/{checksum:08x}"


class Tactics:
    """It must outlive the build."""

    def __init__(self, trt: Any, config: Any, job: Json) -> None:
        self._replayed: Dict[str, List[str]] = job["tactics"]
        self._excluded: Dict[str, List[str]] = job["exclude_tactics"]
        self._reports: List[Dict[str, str]] = []
        self._is_binding = bool(self._replayed or self._excluded)
        if not hasattr(trt, "IAlgorithmSelector"):
            if self._is_binding:
                raise UnsupportedError("this version has no IAlgorithmSelector")
            return
        methods = {
            "select_algorithms": lambda _, context, choices: self._select(context, choices),
            "report_algorithms": lambda _, contexts, choices: self._report(contexts, choices),
        }
        self._selector = type("Selector", (trt.IAlgorithmSelector,), methods)()
        config.algorithm_selector = self._selector
        if self._is_binding and not job["timing_cache"] and hasattr(trt.BuilderFlag, "DISABLE_TIMING_CACHE"):
            # A layer would otherwise take the choice that was timed for its twin.
            config.set_flag(trt.BuilderFlag.DISABLE_TIMING_CACHE)

    def chosen(self, profiles: int) -> Dict[str, str]:
        """Raises UnsupportedError unless the engine is as the job asked."""
        # There is a report for each profile, and calibration makes one before them.
        chosen = {name: text for report in self._reports[-profiles:][::-1] for name, text in report.items()}
        for name in [*self._replayed, *self._excluded]:
            if name not in chosen and not name.startswith(COPY):
                raise UnsupportedError(f"this engine has no layer '{name}' to choose a tactic for")
            if name in chosen and not self._allows(name, chosen[name]):
                lack = "the tactic asked for" if name in self._replayed else "another tactic"
                raise UnsupportedError(f"the builder does not offer {lack} for the layer '{name}'")
        return chosen

    def _allows(self, layer: str, choice: str) -> bool:
        if any(_is_choice(each, choice, in_any_format=True) for each in self._excluded.get(layer, [])):
            return False
        return layer not in self._replayed or any(_is_choice(each, choice) for each in self._replayed[layer])

    def _select(self, context: Any, choices: List[Any]) -> List[int]:
        """Never none, which fails some builds: `chosen` finds what could not be had."""
        offered, layer = list(range(len(choices))), context.name
        if layer not in self._replayed and layer not in self._excluded:
            return offered
        return [at for at in offered if self._allows(layer, _describe(context, choices[at]))] or offered

    def _report(self, contexts: List[Any], choices: List[Any]) -> None:
        try:
            self._reports.append({each.name: _describe(each, one) for each, one in zip(contexts, choices)})
        except Exception as error:  # the bindings would log it as an error of the build
            log(f"{MARK} left out: the tactics: {error}")
