"""How a job tells what it is doing. Each event is sent at once, so that a crash loses none."""

import contextlib
import errno
import json
import os
import re
import signal
import sys
import time
from typing import Any, Callable, Dict, Iterator, Optional, Tuple

from . import libraries

Json = Dict[str, Any]
MARK = "[harness]"


class RefusedError(Exception):
    """The runtime said no, by a false or empty return."""

    def __init__(self, message: str, stage: Optional[str] = None) -> None:
        super().__init__(message)
        self.stage = stage


class UnsupportedError(Exception):
    """This version cannot express the job."""


class MachineError(Exception):
    """Something failed that is neither the model nor the runtime."""


class KilledError(Exception):
    """A program that the job ran died by a signal."""

    def __init__(self, number: int) -> None:
        super().__init__(signal_name(number))


def signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"


def stage_marker(stage: str, shape: Optional[int] = None) -> str:
    """The log line that starts a stage."""
    return f"{MARK} stage {stage}" + ("" if shape is None else f", shape {shape + 1}")


def require(result: Any, call: str) -> Any:
    """The result of a runtime call that must not return false or nothing."""
    if result is None or result is False:
        raise RefusedError(f"{call} returned {result}")
    return result


class Events:
    _stage: Tuple[str, Optional[int]] = ("setup", None)
    may_be_harmed = False
    """Something went wrong that is not just the parser's refusal, so the process is not to be used again."""

    def __init__(self, descriptor: int) -> None:
        self._file = os.fdopen(descriptor, "w")

    def emit(self, event: str, **fields: Any) -> None:
        record = dict(fields, event=event, time=time.monotonic(), libraries=libraries.mapped(os.getpid()))
        self._file.write(json.dumps(record) + "\n")
        self._file.flush()

    def stage(self, stage: str, shape: Optional[int] = None) -> None:
        self._stage = (stage, shape)
        log("\n" + stage_marker(stage, shape))
        self.emit("stage", stage=stage, shape=shape)

    def inspected(self, information: str) -> None:
        """The inspector's JSON is searched, since old releases leave quotes in a layer's name unescaped."""
        layers = set(re.findall(r'"LayerType": *"([^"]*)"', information))
        tensors = set(re.findall(r'"(?:Format/)?Datatype": *"([^"]*)"', information))
        self.emit("inspected", layer_types=sorted(layers), tensor_types=sorted(tensors))
        chosen = _tactics_in(information)
        if chosen:
            self.emit("tactics", chosen=chosen)

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """For what only the harness asks of a runtime: neither an error nor a crash in it is the model's."""
        log(f"\n{MARK} stage aside")
        self.emit("aside")
        try:
            yield
        except Exception as error:
            self.may_be_harmed = True
            log(f"{MARK} left out: {type(error).__name__}: {error}")
        # What follows, such as a plugin's destructor, is the model's again.
        self.stage(*self._stage)

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns an exception into an event, and carries on after the block."""
        try:
            yield
        except UnsupportedError as error:
            self.may_be_harmed = True
            self.emit("unsupported", message=str(error))
        except KilledError as error:
            self.emit("killed", signal=str(error))
        except Exception as error:
            self.may_be_harmed |= not (isinstance(error, RefusedError) and self._stage[0] == "parse")
            is_ours = isinstance(error, (RefusedError, MachineError))
            message = str(error) if is_ours else f"{type(error).__name__}: {error}"
            log(f"{MARK} ERROR: {message}")
            event = "broken" if _is_machine_fault(error) else "failed"
            self.emit(event, message=message[:10000], stage=getattr(error, "stage", None))


def _tactics_in(information: str) -> Dict[str, str]:
    """Of each layer that has one. A compiled layer has only its kernel's name."""
    parts = re.split(r'"Name": *"((?:(?!"Name").)*?)",\s*"LayerType": *"([^"]*)"', information)
    chosen = {}
    for name, kind, details in zip(parts[1::3], parts[2::3], parts[3::3]):
        tactic = dict(re.findall(r'"Tactic(Value|Name)": *"([^"]+)"', details))
        if tactic and kind not in ("NoOp", "Constant"):
            chosen[name] = f"{kind}:{tactic.get('Value') or tactic['Name']}"
    return chosen


def _is_machine_fault(error: Exception) -> bool:
    full = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENOMEM)
    # No runtime refuses a model with these: they mean that we called it in a way that it does not know.
    misuse = (AttributeError, ImportError, NameError, TypeError)
    return isinstance(error, (MachineError, MemoryError, *misuse)) or getattr(error, "errno", None) in full


def log(line: str) -> None:
    sys.stderr.buffer.write(line.encode("utf-8", "replace") + b"\n")
    sys.stderr.flush()


Handler = Callable[[Json, Events], None]
