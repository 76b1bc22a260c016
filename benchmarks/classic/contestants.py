"""Runs the harness and Polygraphy against the clock, each in an empty folder and with an empty cache."""

import argparse
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).absolute().parent
CHECKOUT = HERE.parent.parent
_POLYGRAPHY = "import sys; from polygraphy.tools import main; sys.exit(main())"


def arguments(description, parts):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", type=os.path.abspath, help="one with TensorRT and Polygraphy")
    parser.add_argument("model", type=Path, help="a folder with model.onnx and real.npz")
    parser.add_argument("--only", nargs="+", choices=parts, help="the parts to run, in this order")
    parser.add_argument("--limit", type=float, default=600, help="the seconds after which a part is stopped")
    add_lead(parser)
    parser.add_argument(
        "--keep", type=os.path.abspath, help="a folder for the case, the reports and the logs"
    )
    return parser


def add_lead(parser):
    """Where GPU time is short, a lower bound will do."""
    parser.add_argument(
        "--lead", type=float, default=math.inf, help="stop a rival at so many times the harness's time"
    )


def polygraphy_variables(python):
    """It does not look for the CUDA runtime where pip puts it."""
    found = Path(python).parent.parent.glob("lib/python*/site-packages/nvidia/*/lib")
    libraries = os.pathsep.join(filter(None, [*map(str, found), os.environ.get("LD_LIBRARY_PATH")]))
    return {"PYTHONPATH": "", "LD_LIBRARY_PATH": libraries}


@dataclass
class Result:
    seconds: float
    is_stopped: bool
    folder: Path

    @property
    def time(self):
        return f"{'stopped at ' if self.is_stopped else ''}{self.seconds:.1f} s"

    def text(self, name):
        return (self.folder / name).read_text(errors="replace") if (self.folder / name).exists() else ""

    @property
    def answer(self):
        """The harness's JSON."""
        try:
            return json.loads(self.text("stdout"))
        except ValueError:
            return {}

    @property
    def verdicts(self):
        """Those of check.py, in their order."""
        return self.text("verdicts").split()

    def show_end(self):
        print(self.text("stdout")[-1500:], self.text("stderr")[-1500:], sep="\n", flush=True)


class Contest:
    def __init__(self, options):
        self._scratch = tempfile.TemporaryDirectory()
        self.python, self._limit, self._lead = options.python, options.limit, options.lead
        self.root = Path(options.keep or self._scratch.name)
        self.case = self.root / "case"
        self.case.mkdir(parents=True, exist_ok=True)

    def set_pace(self, result):
        self._limit = min(self._limit, self._lead * result.seconds)

    def harness(self, command, *words, checkout=CHECKOUT):
        path = os.pathsep.join(filter(None, [str(checkout), os.environ.get("PYTHONPATH")]))
        line = [sys.executable, "-m", "harness", command, self.case, "--env", f"interpreter={self.python}"]
        with tempfile.TemporaryDirectory() as cache:
            return self._run(command, [*line, *words, "--json"], PYTHONPATH=path, HARNESS_CACHE=cache)

    def polygraphy(self, tool, *words, check):
        line = [self.python, "-c", _POLYGRAPHY, "debug", tool, self.case / "model.onnx", *words]
        line += ["--check", self.python, HERE / "check.py", *check]
        return self._run(f"polygraphy-{tool}", line, **polygraphy_variables(self.python))

    def _run(self, name, line, **variables):
        folder = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.root))
        variables = os.environ | variables | {"ORT_DISABLE_TELEMETRY": "1", "PYTHONUNBUFFERED": "1"}
        with (folder / "stdout").open("w") as out, (folder / "stderr").open("w") as err:
            started = time.monotonic()
            process = subprocess.Popen(
                list(map(str, line)),
                cwd=folder,
                env=variables,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
            try:
                process.wait(self._limit)
                return Result(time.monotonic() - started, False, folder)
            except subprocess.TimeoutExpired:
                return Result(self._limit, True, folder)
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)
                    process.wait()
