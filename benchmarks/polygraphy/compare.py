"""On a GPU: do the harness and Polygraphy come to the same result, on the same TensorRT?

    python benchmarks/polygraphy/compare.py PYTHON CASE...

PYTHON has TensorRT and Polygraphy. operator_cases.py and trained_cases.py write the cases.
"""

import argparse
import json
import os
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import api


def with_harness(python: str, cases: list[Path], out: Path, level: str) -> dict[str, tuple[str, str]]:
    """For each case, its outcome or the stage that failed, and why."""
    where, changes = [f"interpreter={python}"], [f"optimization_level={level}"] if level else []
    cells = api.run(cases, environments=where, changes=changes, settings=api.Settings(out=out)).cells
    stopped = ("error", "crash", "hang")
    return {
        cell.case: (
            str(cell.stage).replace("load", "infer") if cell.outcome in stopped else str(cell.outcome),
            cell.message,
        )
        for cell in cells
    }


def with_polygraphy(python: str, cases: list[Path], level: str) -> tuple[dict[str, str], str]:
    """The same, and its log. It goes on in a new process after each case that kills one."""
    script, results, log = Path(__file__).with_name("with_polygraphy.py"), {}, ""
    while left := [case for case in cases if case.name not in results]:
        command = [python, script, level, *left]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        text = done.stdout.decode(errors="replace")
        if not (reached := re.findall(r"^STAGE (.*)", text, re.MULTILINE)):
            raise SystemExit(f"Polygraphy did not start:\n{text}")
        results |= dict(map(json.loads, reached))
        log += text
    return results, log


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=os.path.abspath)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default="reports/polygraphy", help="for the logs of both")
    parser.add_argument("--level", default="", help="the builder's optimisation level for both, from 8.6")
    arguments = parser.parse_args()
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(with_polygraphy, arguments.python, arguments.cases, arguments.level)
        ours = with_harness(arguments.python, arguments.cases, arguments.out, arguments.level)
    theirs, log = pending.result()
    (arguments.out / "polygraphy.log").write_text(log)
    for name, (result, message) in ours.items():
        if result != theirs[name]:
            print(f"{name}: harness {result}, Polygraphy {theirs[name]}. {message[:200]}")
    agreed = Counter(result for name, (result, _) in ours.items() if result == theirs[name])
    print(f"They agree on {agreed.total()} of {len(ours)}: {dict(agreed.most_common())}")


if __name__ == "__main__":
    main()
