"""On a GPU: does any cell of a plain `harness run` end otherwise than with `--no-fork`?

    python benchmarks/classic/same_as_fresh.py PYTHON OUT CASE... [--lanes 3 6]

benchmarks/polygraphy/operator_cases.py writes ONNX's operator tests as cases. All runs share the GPU, so
their timings mean nothing. The same command goes on where it stopped.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

WAYS = {"plain": [], "fresh": ["--no-fork"]}
NOT_RUN = {None, "skipped", "broken"}
# A lock of its own, and no wait to see whether the others are busy.
_HARNESS = """
import pathlib, runpy, sys
from harness.environments import gpu_lock, neighbours
gpu_lock._LOCKS, neighbours._TICKS_TO_SETTLE = pathlib.Path(sys.argv.pop(1)), 0
runpy.run_module("harness", run_name="__main__")
"""


def start(options, way, cases, folder):
    folder.mkdir(parents=True, exist_ok=True)
    words = ["run", *cases, "--env", f"interpreter={options.python}", "--out", folder / "report", "--resume"]
    words += [f"--set={setting}" for setting in options.set]
    with (folder / "run.log").open("a") as log:
        return subprocess.Popen(
            [sys.executable, "-c", _HARNESS, folder, *words, *WAYS[way]], stdout=log, stderr=log
        )


def read_cells(folder):
    files = folder.glob("*/report/results.json")
    cells = [cell for file in files for cell in json.loads(file.read_text())["cells"]]
    return {(cell["case"], json.dumps(cell["variant"])): cell for cell in cells}


def ending(cell):
    return cell["outcome"], cell["stage"], cell["signature"]


def compare(out):
    """Whether every cell ran in both ways, and ended alike."""
    plain, fresh = (read_cells(out / way) for way in WAYS)
    both = plain.keys() & fresh.keys()
    ran = sorted(key for key in both if not {plain[key]["outcome"], fresh[key]["outcome"]} & NOT_RUN)
    changed = [key for key in ran if ending(plain[key]) != ending(fresh[key])]
    for key in changed:
        print(*key, *ending(plain[key]), "but fresh", *ending(fresh[key]))
    for key in sorted(both.difference(ran)):
        print(*key, "was not compared:", plain[key]["outcome"], "and fresh", fresh[key]["outcome"])
    outcomes, planned = Counter(plain[key]["outcome"] for key in ran), len(plain | fresh)
    followers = sum(bool(plain[key]["earlier_cells"]) for key in ran)
    print(f"{len(ran)} of {planned} cells ran in both ways: {dict(outcomes.most_common())}")
    print(f"{followers} followed another in its process; {len(changed)} changed their outcome or signature")
    return 0 < len(ran) == planned and not changed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", type=os.path.abspath, help="one with TensorRT")
    parser.add_argument("out", type=Path)
    parser.add_argument("cases", nargs="+")
    parser.add_argument(
        "--lanes", type=int, nargs=2, default=[1, 1], metavar=("PLAIN", "FRESH"), help="runs at once"
    )
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for both ways")
    options = parser.parse_args()
    runs = [
        start(options, way, options.cases[lane::lanes], options.out / way / str(lane))
        for way, lanes in zip(WAYS, options.lanes, strict=True)
        for lane in range(lanes)
    ]
    while any(run.poll() is None for run in runs):
        # Ctrl-C reaches the runs too, and each then writes what it has.
        with contextlib.suppress(KeyboardInterrupt):
            for run in runs:
                run.wait()
    sys.exit(0 if compare(options.out) else 1)


if __name__ == "__main__":
    main()
