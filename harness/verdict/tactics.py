"""Where builds of one cell disagree: what the builder chose in the bad ones and never in the good."""

from collections.abc import Mapping, Sequence

from harness.formats.outcomes import UNTESTED, WORKING, Outcome
from harness.formats.results import Cell, Choice
from harness.formats.text import one_line
from harness.formats.words import few
from harness.verdict.transitions import same_failure
from harness.worker.tensorrt_tactics import COPY, read_tactic


def tactic_number(tactic: str) -> int:
    """0 where nothing was chosen: the layer has a single kernel, or a compiled one that has only a name."""
    found = read_tactic(tactic)
    return found.number if found else 0


def choosable(tactics: Mapping[str, str]) -> dict[str, str]:
    """Without the copies between layers, which come and go with the other choices."""
    return {name: each for name, each in tactics.items() if tactic_number(each) and not name.startswith(COPY)}


def choices_apart(builds: Sequence[Cell]) -> list[Choice]:
    """Those of the first bad build. The ones that all bad builds share are the likeliest, and come alone."""
    bad = [cell.tactics for cell in builds if cell.failed and cell.tactics]
    good = [cell.tactics for cell in builds if cell.outcome in WORKING and cell.tactics]
    apart = [
        Choice(layer=layer, bad=tactic, good=sorted({each[layer] for each in good if layer in each}))
        for layer, tactic in (bad[0].items() if bad and good else ())
        if not layer.startswith(COPY) and all(each.get(layer) != tactic for each in good)
    ]
    shared = [choice for choice in apart if all(each.get(choice.layer) == choice.bad for each in bad)]
    return shared or apart


def explain_flake(cell: Cell, builds: Sequence[Cell]) -> Cell:
    """For the flaky cell that these builds make."""
    if choices := choices_apart(builds):
        named = few([f"{one_line(each.layer, 80)} ({each.bad})" for each in choices])
        note = f"A bad build chose tactics that no good one did, for {named}."
    elif cell.tactics and any(each.tactics == cell.tactics and each.outcome in WORKING for each in builds):
        note = "A good build chose the same tactics as a bad one, so the builder's choice is not the cause."
    else:
        return cell
    return cell.replace(choices=choices, notes=[*cell.notes, note])


def judge_replay(cell: Cell, replay: Cell) -> Cell:
    """`replay` was built several times with the bad tactics of `cell`."""
    if replay.outcome in UNTESTED:
        note = f"They could not be replayed: {replay.message}"
    elif replay.outcome is not Outcome.FLAKY and same_failure(replay, cell):
        note = f"With those tactics it failed {replay.attempts} times out of {replay.attempts}."
        cell = cell.replace(replay=replay.rerun)
    else:
        note = "With those tactics it did not always fail so, and they may not be the cause."
    return cell.replace(notes=[*cell.notes, note])
