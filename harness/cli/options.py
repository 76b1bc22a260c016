"""What all commands share: their common options, and the choice between text and JSON."""

import copy
import functools
import inspect
import json
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import typer

from harness.formats.errors import ExitCode, HarnessError, InputError
from harness.formats.settings import Settings
from harness.formats.values import parse_size

T = TypeVar("T")
Command = Callable[..., int | None]
COMMANDS: dict[str, Command] = {}
"""By name, in the order of their definition."""


def option(flags: str, metavar: str | None, text: str, default: object = None) -> Any:
    """With a `default` of `...`, it is required."""
    return typer.Option(default, *flags.split(), metavar=metavar, help=text)


def switch(flag: str, text: str) -> Any:
    return option(flag, None, text, False)


class InterruptError(HarnessError):
    exit_code = ExitCode.INTERRUPTED


@dataclass(frozen=True)
class Shared:
    settings: Settings
    json: bool
    arguments: dict[str, Any]
    """The command's own, where given."""

    def run(self, function: Callable[..., T], **more: object) -> T:
        """Calls a function of the API with progress. The command names its parameters as that does."""
        from harness.cli.progress import show_progress

        with show_progress() as observer:
            return function(**self.arguments, **more, settings=self.settings, observer=observer)

    def show(self, result: Any, *parts: str | Callable[[], None], **more: object) -> None:
        """With --json, the record or dict and `more` keys. Else each part: text, or a function to print."""
        if self.json:
            document = result if isinstance(result, dict) else result.model_dump(mode="json")
            if "next_command" in document:
                from harness.report.stacks import with_out

                more["next_command"] = with_out(document["next_command"], self.settings.out)
            print_json(document | more)
            return
        for part in parts:
            part() if callable(part) else print(part)


def _shared_options(
    *,
    out: Path = option("--out", "DIR", "Where the report, logs and store go.", Path("reports")),
    isolation: str = option(
        "--isolation", "auto|docker|venv", "auto is Docker where an engine answers.", "auto"
    ),
    jobs: int | None = option(
        "--jobs", "N", "Cells at a time; by default one for each GPU and core, up to 8 cores."
    ),
    gpus: str | None = option("--gpus", "LIST", "Indices or UUIDs, all or none."),
    offline: bool = switch("--offline", "Use only wheels and images that are already here."),
    wheels: Path | None = option("--wheels", "DIR", "A folder of wheels, used beside the package index."),
    memory: str | None = option("--memory", "SIZE", "For each cell; by default 80% of the machine's."),
    fork: bool = option("--fork/--no-fork", None, "--no-fork starts a new process for each cell.", True),
    ray: str | None = option("--ray", "ADDRESS", "Run the cells on this Ray cluster."),
    json: bool = switch("--json", "Print one JSON object and nothing else."),
) -> None: ...


_SHARED = inspect.signature(_shared_options).parameters.values()


def command(*shown: str, name: str = "") -> Callable[[Command], Command]:
    """Makes a command of a function that takes a `Shared` first, and may return an exit code.

    Every command accepts all shared options, so that a script can pass one set. Its help has only those
    `shown`, or all if none is named.
    """

    def decorate(function: Command) -> Command:
        @functools.wraps(function)
        def wrapper(**arguments: Any) -> int | None:
            values = {parameter.name: arguments.pop(parameter.name) for parameter in _SHARED}
            as_json = values.pop("json")
            try:
                values["memory"] = values["memory"] and parse_size(values["memory"])
            except ValueError as error:
                raise InputError(f"--memory: {error}") from None
            given = {name: value for name, value in arguments.items() if value is not None}
            try:
                return function(Shared(Settings(**values), as_json, given), **arguments)
            except KeyboardInterrupt:
                raise InterruptError("interrupted", _how_to_resume(function.__name__)) from None

        own = list(inspect.signature(function).parameters.values())[1:]
        shared = [each if not shown or each.name in (*shown, "json") else _hidden(each) for each in _SHARED]
        wrapper.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *shared]}
        COMMANDS[name or function.__name__] = wrapper
        return wrapper

    return decorate


def _hidden(parameter: inspect.Parameter) -> inspect.Parameter:
    info = copy.copy(parameter.default)
    info.hidden = True
    return parameter.replace(default=info)


def _how_to_resume(name: str) -> str:
    # Searches resume by themselves, because they reuse stored cells.
    words = [word for word in sys.argv[1:] if word not in ("--resume", "--fresh")]
    words += ["--resume"] if name == "run" else []
    return f"Finished cells are kept. To go on: {shlex.join(['harness', *words])}"


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps({"format": 1} | document, indent=1))
