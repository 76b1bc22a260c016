"""A real Ray cluster on this machine, in a network namespace that has nothing but loopback.

Ray looks for outside and cloud metadata addresses when it starts, so it never runs anywhere else. Each node
has its own processes, cache and view of the disk, in which the commanding machine's folder is empty.
"""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import harness
from harness.formats import shipped
from tests.conftest import Finished

ADDRESS = "127.0.0.1:6379"
_AS_ROOT = [] if os.getuid() == 0 else ["--user", "--map-root-user"]
_OWN_PROCESSES = ["--pid", "--fork", "--mount-proc", "--kill-child"]
_ISOLATE = ["unshare", *_AS_ROOT, "--net", *_OWN_PROCESSES]
_IDLE = "echo ready && { sleep infinity & wait; }"
_RAY = [sys.executable, "-m", "ray.scripts.scripts", "start", "--disable-usage-stats"]
_RAY += ["--object-store-memory=100000000", "--min-worker-port=0", "--max-worker-port=0"]
_RAY += ["--include-log-monitor=false"]  # the harness reads nothing that it sends

# No GPU is needed: this stands in for the driver's list, and nothing that it says is measured.
_DECLARED_NVML = """
import json, os
_driver, _gpus = json.loads(os.environ["DECLARED_GPUS"])
class NVMLError(Exception): pass
NVML_BRAND_TESLA, NVML_BRAND_NVIDIA, NVML_DEVICE_MIG_ENABLE = 2, 14, 1
nvmlInit = nvmlShutdown = lambda: None
nvmlSystemGetDriverVersion = lambda: _driver
nvmlDeviceGetCount = lambda: len(_gpus)
nvmlDeviceGetHandleByIndex = nvmlDeviceGetMinorNumber = lambda index: index
nvmlDeviceGetName = lambda index: _gpus[index][0]
def nvmlDeviceGetBrand(index): raise NVMLError
nvmlDeviceGetMigMode = nvmlDeviceGetHandleByUUID = nvmlDeviceGetBrand
nvmlDeviceGetMemoryInfo = nvmlDeviceGetBrand
nvmlDeviceGetCudaComputeCapability = lambda index: _gpus[index][1]
nvmlDeviceGetUUID = lambda index: f"GPU-declared-{os.environ['NODE']}-{index}"
"""


def isolation_obstacle():
    try:
        done = subprocess.run([*_ISOLATE, "ip", "link", "set", "lo", "up"], capture_output=True, text=True)
    except OSError as error:
        return str(error)
    return done.stderr.strip() if done.returncode else None if shutil.which("nsenter") else "no nsenter"


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


class Machine:
    """The processes of one PID namespace, all of which descend from the command that we started."""

    def __init__(self, command, variables, log):
        with log.open("w") as file:
            self._process = subprocess.Popen(
                command, env=variables, cwd="/", stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
        wait_until(lambda: log.read_text().endswith("ready\n") or self._process.poll() is not None)
        assert self._process.poll() is None, log.read_text()
        self.init = self._process.pid
        while not Path(f"/proc/{self.init}/comm").read_text().startswith("sh"):
            self.init = int(Path(f"/proc/{self.init}/task/{self.init}/children").read_text())
        self._namespace = os.readlink(f"/proc/{self.init}/ns/pid")

    def processes(self, containing=""):
        found = []
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_ours = os.readlink(path / "ns/pid") == self._namespace
                if is_ours and containing.encode() in (path / "cmdline").read_bytes():
                    found.append(int(path.name))
        return found

    def signal(self, number, containing=""):
        for pid in self.processes(containing):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def switch_off(self):
        if self._process.poll() is None:
            os.kill(self.init, signal.SIGKILL)
        self._process.wait()


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.desk = folder / "desk"
        """The commanding machine's cases, cache and reports."""
        self.nodes = {}
        for name in ("home", "desk"):
            (folder / name).mkdir()
        (folder / "home" / "ray_bootstrap_config.yaml").write_text("{}")
        self._variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder / "home"),
            "PYTHONPATH": str(self.copy_harness("code")),
            "DOCKER_HOST": os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock"),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": os.urandom(32).hex(),
            "RAY_health_check_period_ms": "1000",
            "RAY_health_check_timeout_ms": "3000",
            "RAY_health_check_failure_threshold": "3",
        }
        head = [*_RAY, "--head", "--node-ip-address=127.0.0.1", "--port=6379", "--include-dashboard=false"]
        head += ["--num-cpus=0", "--num-gpus=0", f"--temp-dir={folder}/ray"]
        script = f"ip link set lo up && {shlex.join(head)} && {_IDLE}"
        self.head = Machine([*_ISOLATE, "sh", "-c", script], self._variables, folder / "head.log")

    def copy_harness(self, name):
        shutil.copytree(Path(harness.__file__).parent, self.folder / name / "harness")
        shutil.copytree(shipped.DOCKERFILES, self.folder / name / "dockerfiles")
        return self.folder / name

    def add_node(self, name, driver=None, gpus=(), lent=None, **variables):
        """`lent` is its CUDA_VISIBLE_DEVICES."""
        own = self.folder / name
        own.mkdir()
        variables = self._variables | {"NODE": name, "HARNESS_CACHE": str(own)} | variables
        if gpus:
            (own / "pynvml.py").write_text(_DECLARED_NVML)
            maps = Path("/proc/self/maps").read_text().split()
            (own / "libnvidia-ml.so.1").symlink_to(next(word for word in maps if "/libm.so" in word))
            variables |= {"DECLARED_GPUS": json.dumps([driver, gpus]), "LD_LIBRARY_PATH": str(own)}
            variables["PYTHONPATH"] += f":{own}"
        if lent:
            variables["CUDA_VISIBLE_DEVICES"] = lent
        start = [*_RAY, f"--address={ADDRESS}", f"--node-ip-address=127.0.0.{len(self.nodes) + 2}"]
        start += [
            f"--node-name={name}",
            "--num-cpus=1",
            f"--num-gpus={len(lent.split(',') if lent else gpus)}",
        ]
        # A job script's `ray start &` leaves SIGINT ignored in the same way.
        script = f"trap '' INT; mount -t tmpfs none {self.desk} && {shlex.join(start)} && {_IDLE}"
        command = [*self._enter(), "unshare", *_OWN_PROCESSES, "sh", "-c", script]
        self.nodes[name] = Machine(command, variables, self.folder / f"{name}.log")
        return self.nodes[name]

    def start(self, *arguments, cwd, **variables):
        """Starts Python on the head."""
        variables = self._variables | {"HARNESS_CACHE": str(self.desk / "cache")} | variables
        command = [*self._enter(), "env", f"--chdir={cwd}", sys.executable, *map(str, arguments)]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=variables, stdout=pipe, stderr=pipe, text=True)

    def close(self):
        for machine in (*self.nodes.values(), self.head):
            machine.switch_off()

    def _enter(self):
        user = ["--user", "--preserve-credentials"] if _AS_ROOT else []
        return ["nsenter", f"--target={self.head.init}", *user, "--net", "--pid", "--mount"]


def finish(process):
    stdout, stderr = process.communicate(timeout=180)
    assert process.returncode != 70, stderr
    return Finished(process.returncode, stdout, stderr)
