"""The commands: the options of each, and what it prints. `--help` lists them in this order."""

import json
import shlex
import sys
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Argument

from harness.cli.options import Shared, command, option, switch
from harness.formats.errors import ExitCode
from harness.formats.text import one_line
from harness.formats.values import format_size

if TYPE_CHECKING:
    from harness.formats.results import Finding

PAIRS = "KEY=VALUE,..."
CASE = Argument(help="A case folder, an .onnx file, a script or a shipped case.")
TEXT = Argument(help="A text file, or - for standard input.")
VARIANT = option("--variant", PAIRS, "Which variant, such as precision=fp16.")
CHANGES = option("--set", "KEY=VALUE", "Override the precision or an option. Repeatable.")
INPUTS = option("--inputs", "FILE", "A set of data: a file, a folder, or NAME:FILE,... Repeatable.")
SHAPES = option("--shapes", "NAME:DIMS,...", "As in trtexec, or by a dimension's name. Repeatable.")
FRESH = switch("--fresh", "Run every cell, even if it is stored.")
STRICT = switch("--strict", "Fail on an unexpected pass too.")
ALLOW_SLOWER = switch("--allow-slower", "Do not fail on a cell that is slower than in --baseline.")
_MACHINE = ("isolation", "gpus", "offline", "wheels")


@command()
def run(
    shared: Shared,
    cases: list[str] | None = Argument(
        None, help="Case folders, .onnx files, scripts or shipped cases; by default the matrix's."
    ),
    matrix: Path | None = option(
        "--matrix", "FILE", "By default the case's own matrix.yaml, ./matrix.yaml or the shipped one."
    ),
    environments: list[str] | None = option(
        "--env", PAIRS, "An environment, such as tensorrt-rtx=1.5,cuda=13. Repeatable."
    ),
    only: list[str] | None = option(
        "--only --variant", PAIRS, "Keep cells such as case=unet*,ngc=24.08. Repeatable."
    ),
    changes: list[str] | None = CHANGES,
    inputs: list[str] | None = INPUTS,
    shapes: list[str] | None = SHAPES,
    shard: str | None = option("--shard", "K/N", "Run the Kth of N parts of the cells."),
    failed: bool = switch("--failed", "Only cells that failed, broke or did not finish."),
    dry_run: bool = switch("--dry-run", "Show the plan, the skips and the downloads."),
    resume: bool = switch("--resume", "Only cells with no current result, as after Ctrl-C."),
    repeat: int = option("--repeat", "N", "Run each cell N times, to find flaky ones.", 1),
    baseline: Path | None = option("--baseline", "FILE", "An earlier results.json to compare with."),
    bisect_new: bool = switch("--bisect-new", "Bisect each failure that is new."),
    require_gpu: bool = switch("--require-gpu", "Exit with 3 if there is no GPU."),
    strict: bool = STRICT,
    allow_slower: bool = ALLOW_SLOWER,
) -> int:
    """Run cases across environments, and write the report."""
    from harness.api import runs

    result = shared.run(runs.run, command=shlex.join(["harness", *sys.argv[1:]]))

    def print_run() -> None:
        from harness.cli.terminal import print_plan, print_results

        if failed and not result.cells:
            print("None of these cells has failed, so nothing ran.")
        for finding in result.results.findings if bisect_new else []:
            if finding.finished >= result.results.run.started:
                print(one_line(f"{finding.case}: {finding.answer}", 2000))
        if dry_run:
            print_plan(result.results, result.downloads)
        else:
            print_results(result.results, shared.settings.out)

    shared.show(result.results, print_run, **{"downloads": result.downloads} if dry_run else {})
    return result.exit_code


@command("isolation")
def check(
    shared: Shared,
    cases: list[str] = Argument(help=".onnx files, case folders or shipped cases."),
    environments: list[str] | None = option(
        "--env", PAIRS, "Such as tensorrt=8.5 or ngc=23.08. Repeatable; by default every release."
    ),
    changes: list[str] | None = CHANGES,
) -> int:
    """List what each version lacks for a model, with no GPU and no install."""
    from harness.api import checks
    from harness.cli.terminal import print_text

    result = shared.run(checks.check)
    shared.show(result, lambda: print_text(result.answer, result))
    return result.exit_code


@command()
def compare(
    shared: Shared,
    cases: list[str] = Argument(help="Case folders, .onnx files, scripts or shipped cases."),
    old: str = option("--old", PAIRS, "The stack that you have.", ...),
    new: str = option("--new", PAIRS, "The stack that you want.", ...),
    only: list[str] | None = option(
        "--only --variant", PAIRS, "Keep variants such as precision=fp16. Repeatable."
    ),
    changes: list[str] | None = CHANGES,
    inputs: list[str] | None = INPUTS,
    shapes: list[str] | None = SHAPES,
) -> int:
    """Find whether an upgrade is safe: outputs, failures, speed and memory."""
    from harness.api import upgrades
    from harness.cli.terminal import print_upgrade

    upgrade = shared.run(upgrades.compare)
    shared.show(upgrade, lambda: print_upgrade(upgrade, shared.settings.out))
    return upgrades.exit_code(upgrade)


@command()
def bisect(
    shared: Shared,
    case: str = CASE,
    over: str | None = option(
        "--over", "AXIS", "A runtime, ngc, cuda, cudnn, cublas, python or any package; by default --env's."
    ),
    environment: str | None = option("--env", PAIRS, "Where the fault shows. Its other keys are held."),
    start: str | None = option("--from", "VERSION", "The oldest release to search."),
    end: str | None = option("--to", "VERSION", "The newest release to search."),
    scan_all: bool = switch("--all", "Try every release."),
    metric: str | None = option("--metric", "NAME", "Follow latency, build-time, memory or memory-growth."),
    min_effect: float | None = option(
        "--min-effect", "PERCENT", "The smallest change of the metric to report."
    ),
    good: str | None = option("--good", PAIRS, "A stack that works, to compare with --bad."),
    bad: str | None = option("--bad", PAIRS, "A stack that fails."),
    variant: str | None = VARIANT,
    changes: list[str] | None = CHANGES,
    inputs: list[str] | None = INPUTS,
    shapes: list[str] | None = SHAPES,
    fresh: bool = FRESH,
) -> int:
    """Find the release that brought a fault and the one that fixes it."""
    from harness.api import searches

    return _show_finding(shared.run(searches.bisect), shared)


@command()
def workaround(
    shared: Shared,
    case: str = CASE,
    environment: str = option("--env", PAIRS, "Where the fault shows.", ...),
    keys: list[str] | None = option(
        "--try", "KEY", "Change only this setting, such as layer_precisions. Repeatable."
    ),
    variant: str | None = VARIANT,
    changes: list[str] | None = CHANGES,
    inputs: list[str] | None = INPUTS,
    shapes: list[str] | None = SHAPES,
    fresh: bool = FRESH,
) -> int:
    """Find settings that make a case pass without changing version."""
    from harness.api import searches

    return _show_finding(shared.run(searches.workaround), shared)


def _show_finding(finding: "Finding", shared: Shared) -> ExitCode:
    from harness.cli.terminal import print_finding

    shared.show(finding, lambda: print_finding(finding, shared.settings.out))
    return ExitCode.OK if finding.status.is_an_answer else ExitCode.NO_ANSWER


@command()
def layers(
    shared: Shared,
    case: str = CASE,
    environment: str | None = option(
        "--env", PAIRS, "Where the outputs are wrong. Without it, only FP16's range is checked."
    ),
    good: str | None = option("--good", PAIRS, "A stack to compare with, in place of the reference."),
    variant: str | None = VARIANT,
    changes: list[str] | None = CHANGES,
    inputs: list[str] | None = INPUTS,
    shapes: list[str] | None = SHAPES,
) -> int:
    """Name the first node whose output is wrong, or that overflows in FP16."""
    from harness.api import layer_traces
    from harness.cli.terminal import print_trace

    trace = shared.run(layer_traces.layers)
    shared.show(trace, lambda: print_trace(trace, shared.settings.out))
    return layer_traces.exit_code(trace)


@command()
def reduce(
    shared: Shared,
    case: str = CASE,
    environment: str = option("--env", PAIRS, "Where the case fails.", ...),
    to: Path = option("--to", "DIR", "A new or empty folder for the reduced case.", ...),
    variant: str | None = VARIANT,
    changes: list[str] | None = CHANGES,
    inputs: list[str] | None = INPUTS,
    shapes: list[str] | None = SHAPES,
    anonymize: bool = switch("--anonymize", "Replace weights, inputs and names, and drop metadata."),
    good: str | None = option("--good", PAIRS, "Where the reduced case must still work."),
    repeat: int = option(
        "--repeat", "N", "For a flaky fault: run a part N times before it counts as healthy.", 1
    ),
    max_trials: int = option("--max-trials", "N", "Stop after N trials, with the smallest so far.", 500),
    fresh: bool = switch("--fresh", "Do not reuse a stored run of the case."),
) -> int:
    """Shrink a failing model to the smallest case that fails in the same way."""
    from harness.api import searches
    from harness.cli.terminal import print_answer

    result = shared.run(searches.reduce)
    took = result.to and f"{result.trials} trials took {result.seconds:.0f} s. See {result.to / 'report.md'}."
    shared.show(result, lambda: print_answer(result, took or ""))
    return ExitCode.OK if result.to else ExitCode.NO_ANSWER


@command("json", name="import")
def import_post(
    shared: Shared,
    post: str = TEXT,
    to: Path | None = option("--to", "DIR", "By default a new folder named after the post."),
    model: Path | None = option("--model", "FILE", "The reporter's model."),
) -> None:
    """Turn a pasted post or trtexec line into a case and a matrix."""
    from harness.api import posts
    from harness.support.wording import render

    imported = posts.import_post(post, to=to, model=model)
    confined = ["--isolation", "docker"] if imported.script else []
    command = shlex.join(["harness", "run", "--matrix", str(imported.matrix), *confined])
    shared.show(imported, render("terminal/import.txt", imported=imported, command=command).rstrip())


@command("out")
def explain(
    shared: Shared,
    log: str = TEXT,
    known: list[Path] | None = option("--known", "FILE", "Another file of known faults. Repeatable."),
) -> None:
    """Find a log's first real error, and say which version fixes it."""
    from harness.api import posts
    from harness.cli.terminal import print_text
    from harness.formats.results import Answer
    from harness.support.wording import render

    explanation = posts.explain(**shared.arguments, settings=shared.settings)
    text = render("terminal/explanation.txt", **dict(explanation))
    evidence = explanation.versions[0].evidence if explanation.versions else None
    shared.show(
        explanation, lambda: print_text(text, Answer(headline=explanation.headline, evidence=evidence))
    )


@command("out")
def known(shared: Shared) -> None:
    """Print the stored findings as a file of known faults, for explain --known."""
    from harness.api import posts
    from harness.formats.yaml_file import yaml_text

    faults = posts.known(settings=shared.settings)
    shared.show(faults, yaml_text(faults).rstrip())


@command()
def triage(
    shared: Shared,
    post: str = TEXT,
    model: str = Argument(help="An .onnx file, a model.py, a case folder or a shipped case."),
    environment: str | None = option("--env", PAIRS, "Run here, and not on the post's stack."),
    to: Path | None = option("--to", "DIR", "For the case and the reply; by default a new folder."),
    inputs: list[str] | None = INPUTS,
    shapes: list[str] | None = SHAPES,
    fresh: bool = FRESH,
) -> int:
    """Reproduce a post, look for a fix and a workaround, and write the reply."""
    from harness.api import posts
    from harness.cli.terminal import print_answer
    from harness.support.triage import Reproduction

    result = shared.run(posts.triage)
    shared.show(result, result.reply.rstrip())
    if not shared.json:
        sys.stdout.flush()
        if result.to_check:
            print("\nBefore you send it:", *map(one_line, result.to_check), sep="\n- ", file=sys.stderr)
        print_answer(result, f"The case and reply.md are in {result.to}.", stderr=True)
    if result.status.is_an_answer:
        return ExitCode.OK
    return ExitCode.NOT_RUN if result.reproduction is Reproduction.NOT_RUN else ExitCode.NO_ANSWER


@command("out")
def report(
    shared: Shared,
    sources: list[Path] | None = Argument(
        None, help="Output folders or results.json files to merge; by default what --out holds."
    ),
    baseline: Path | None = option("--baseline", "FILE", "Compare the whole with this earlier results.json."),
    strict: bool = STRICT,
    allow_slower: bool = ALLOW_SLOWER,
    drop: list[str] | None = option(
        "--drop", PAIRS, "Remove these cells and findings, such as case=old. Repeatable."
    ),
) -> int:
    """Write the report again, or merge shards and other machines' results."""
    from harness.api import runs
    from harness.cli.terminal import print_results

    result = runs.report(**shared.arguments, settings=shared.settings)
    shared.show(result.results, lambda: print_results(result.results, shared.settings.out))
    return result.exit_code


@command("json")
def schema(shared: Shared, name: str = Argument(metavar="matrix|case|results")) -> None:
    """Print the JSON Schema of a file format, for editors and scripts."""
    from harness.api import runs

    document = runs.schema(name)
    shared.show({"schema": document}, json.dumps(document, indent=2))


@command(*_MACHINE)
def versions(
    shared: Shared,
    axes: list[str] | None = Argument(
        None, help="ngc, tensorrt, tensorrt-rtx, onnxruntime, cuda, cudnn, cublas or a package."
    ),
    environment: str | None = option("--env", PAIRS, "The rest of the stack."),
) -> None:
    """List releases, and mark those that run on this machine."""
    from harness.api import machine
    from harness.cli.terminal import print_answer, print_table
    from harness.report.wording import word_answer

    releases = machine.versions(**shared.arguments, settings=shared.settings)
    headers = ["axis", "release", "runs here", "with", "why"]
    rows = [[each.axis, each.version, each.runs, _spelled(each.stack), each.reason] for each in releases]
    answer = word_answer("versions", releases=releases)
    listed = {"headline": answer.headline, "releases": list(map(asdict, releases))}
    shared.show(listed, lambda: print_table(headers, rows), lambda: print_answer(answer))


def _spelled(stack: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in stack.items())


@command(*_MACHINE)
def doctor(shared: Shared) -> int:
    """Check the driver, GPUs, Docker, Pythons and disk."""
    from harness.api import machine
    from harness.cli.terminal import print_answer, print_table
    from harness.report.wording import word_answer

    checks = machine.doctor(settings=shared.settings)
    headers, rows = ["check", "status", "found", "remedy"], list(map(astuple, checks))
    answer = word_answer("doctor", checks=checks)
    found = {"headline": answer.headline, "checks": list(map(asdict, checks))}
    shared.show(found, lambda: print_table(headers, rows), lambda: print_answer(answer))
    return ExitCode.NOT_RUN if any(check.status == "failed" for check in checks) else ExitCode.OK


@command(*_MACHINE, "memory")
def shell(
    shared: Shared,
    case: str = CASE,
    env: str = option("--env", PAIRS, "The environment to enter.", ...),
    program: list[str] | None = Argument(None, help="After --, a command to run in place of a shell."),
    variant: str | None = VARIANT,
) -> int:
    """Open a cell's environment, with its files in place."""
    from harness.api import machine
    from harness.cli.progress import PlainProgress

    settings, observer = shared.settings, PlainProgress()
    return machine.shell(case, env, program or [], variant=variant, settings=settings, observer=observer)


@command("json")
def prune(shared: Shared, dry_run: bool = switch("--dry-run", "Only list what would go.")) -> None:
    """Remove the environments, images and models that the harness made."""
    from harness.api import machine

    pruned = machine.prune(dry_run=dry_run, settings=shared.settings)
    verb = "would remove" if dry_run else "removed"
    lines = [f"{verb} {each.what} ({format_size(each.bytes)})" for each in pruned]
    total = format_size(sum(each.bytes for each in pruned))
    lines.append(f"{verb} {total} in all" if pruned else "nothing to remove")
    shared.show({"removed": list(map(asdict, pruned)), "dry_run": dry_run}, *lines)
