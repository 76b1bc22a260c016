"""The `harness` program: its commands, and the one place where errors become exit codes."""

import gc
import os
import signal
import sys
import traceback
from typing import NoReturn

import typer

import harness
from harness.cli import commands  # noqa: F401 (it fills COMMANDS)
from harness.cli.options import COMMANDS, InterruptError, print_json, switch
from harness.formats.errors import ExitCode, HarnessError, InputError
from harness.formats.secrets import redact


def _program(words: list[str]) -> typer.Typer:
    """With only the command that `words` start with, if any: typer reads the options of all that it has."""
    app = typer.Typer(
        help="Reproduce a TensorRT fault across versions, and find the one that fixes it.",
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(invoke_without_command=True)(_top)
    for name in COMMANDS.keys() & words[:1] or COMMANDS:
        # Without it, the list of commands cuts each summary short.
        app.command(name, short_help=(COMMANDS[name].__doc__ or "").partition("\n")[0])(COMMANDS[name])
    return app


def _top(
    context: typer.Context, version: bool = switch("--version", "Print the harness's own version.")
) -> None:
    if version:
        typer.echo(f"trt-harness {harness.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise InputError("no command was given", "Start with `harness run`.")


def main() -> NoReturn:
    # A CI system stops a job with SIGTERM, which deserves the same care as Ctrl-C.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    # Nearly all that start-up allocates lives to the end, so looking for garbage that often is wasted.
    gc.set_threshold(250_000)
    # While a report is written, a thread that feeds a worker would wait 5 ms after each system call.
    sys.setswitchinterval(0.0002)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        program = typer.main.get_command(_program(sys.argv[1:]))
        code = program.main(prog_name="harness", standalone_mode=False) or 0
    except (Exception, KeyboardInterrupt) as error:
        code = _end_with(error)
    sys.stdout.flush()
    sys.stderr.flush()
    # Everything is closed by now, and an abandoned download must not hold up the exit.
    os._exit(code)


def _interrupt(*_: object) -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _end_at_once)
    raise KeyboardInterrupt


def _end_at_once(*_: object) -> NoReturn:
    """For a second signal. Workers see their input close, and end by themselves."""
    os._exit(ExitCode.INTERRUPTED)


def _end_with(error: BaseException) -> ExitCode:
    # Native code, such as pydantic's, can turn a KeyboardInterrupt into an error of its own.
    was_signalled = signal.getsignal(signal.SIGINT) is _end_at_once
    if isinstance(error, InterruptError):
        return _fail(error)
    if was_signalled or isinstance(error, KeyboardInterrupt | typer.Abort):
        return _fail(InterruptError("interrupted"))
    if isinstance(error, HarnessError):
        return _fail(error)
    if isinstance(error, typer.TyperException):
        return _fail(InputError(getattr(error, "format_message", error.__str__)(), "See --help."))
    print(redact("".join(traceback.format_exception(error))), file=sys.stderr)
    _fail(HarnessError(f"a bug in the harness: {error!r}", "Please report it with the text above."))
    return ExitCode.BUG


def _fail(error: HarnessError) -> ExitCode:
    message, hint = redact(error.message), redact(error.hint)
    print(f"error: {message}" + (f"\n{hint}" if hint else ""), file=sys.stderr)
    if "--json" in sys.argv:
        print_json({"error": {"message": message, "hint": hint}})
    return error.exit_code
