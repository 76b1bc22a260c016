"""Workers that run in a container, with no network, no root, no capabilities and read-only inputs."""

import contextlib
import ctypes
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from docker.types import DeviceRequest, LogConfig, Mount
from docker.utils.socket import STDOUT, frames_iter

from harness.catalog.gpu import Gpu, runs_forward
from harness.environments.cache import link_or_copy, make_readable, remove_tree
from harness.environments.docker_engine import OWNER_LABEL, Engine, engine_errors
from harness.environments.host_python import LENT_PYTHON, lend_python
from harness.environments.session import WORKER, Reply, Session
from harness.environments.variables import SEARCH_PATHS, prepend, worker_variables
from harness.formats.errors import BrokenError, HarnessError

DRIVER_FOLDER = "/harness/driver"
_MIG_MINORS = Path("/proc/driver/nvidia-caps/mig-minors")
_NO_TOOLKIT = re.compile(
    r"could not select device driver|failed to discover GPU vendor|nvidia-container-runtime-hook"
)
_DRIVER_LIBRARIES = re.compile(
    r"lib(cuda|nvidia-(ml|ptxjitcompiler|nvvm\d*|gpucomp|fatbinaryloader|tileiras))\.so\."
)
_NOBODY = 65534
# TensorRT hangs where it cannot start a thread, so this only stops a fork bomb.
_MOST_THREADS = 8192
_BOOT = "/harness/in/worker/boot.py"
# As `with_case`, but inside, since only there is the engine's default PATH known.
_WITH_VARIABLES = f"""import json, os, sys
for name, value in json.load(open("/harness/variables/values")).items():
    first = os.environ.get(name) if name in {SEARCH_PATHS} else None
    os.environ[name] = ":".join(filter(None, [first, value]))
os.execvp(sys.argv[1], sys.argv[1:])"""
# As said by Docker's init, by Podman's, and by a Python that is too old.
_NO_PYTHON = ("exec python3 failed", "failed to exec pid1", "SyntaxError")
# NVIDIA's images bring a newer CUDA driver: nvidia/cuda in this folder, and NGC in its lib.real.
_COMPAT = "/usr/local/cuda/compat"


@dataclass(frozen=True)
class GpuAccess:
    """How a container gets its GPU, with the NVIDIA Container Toolkit or without it."""

    request: str | None = None
    """The UUID for a device request."""
    devices: list[str] = field(default_factory=list)
    libraries: dict[str, str] = field(default_factory=dict)
    """From the path inside to the path on the host."""


def by_device_nodes(gpu: Gpu) -> GpuAccess:
    if not os.path.exists("/dev/nvidia-uvm"):
        # The driver makes this node when CUDA first starts on the host.
        start_cuda = "import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0)"
        subprocess.run([sys.executable, "-c", start_cuda], capture_output=True)
    nodes = [f"/dev/nvidia{gpu.minor}", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools"]
    nodes += mig_nodes(gpu)
    libraries = {
        f"{DRIVER_FOLDER}/{path.name}": str(path.resolve())
        for path in _driver_folder().iterdir()
        if _DRIVER_LIBRARIES.match(path.name) and path.exists()
    }
    return GpuAccess(devices=list(filter(os.path.exists, nodes)), libraries=libraries)


def mig_nodes(gpu: Gpu) -> list[str]:
    """The two nodes that grant access to a MIG device, beside those of its parent."""
    if gpu.mig is None:
        return []
    instance = f"gpu{gpu.minor}/gi{gpu.mig[0]}"
    try:
        minors = dict(line.split() for line in _MIG_MINORS.read_text().splitlines())
        names = (f"{instance}/access", f"{instance}/ci{gpu.mig[1]}/access")
        return [f"/dev/nvidia-caps/nvidia-cap{minors[name]}" for name in names]
    except (OSError, KeyError):
        hint = "Use Docker with the NVIDIA Container Toolkit, or --isolation venv."
        raise BrokenError(f"{_MIG_MINORS} does not list the MIG device {gpu.uuid}", hint) from None


def _driver_folder() -> Path:
    """Where the dynamic loader finds NVML, beside which the rest of the driver is."""
    ctypes.CDLL("libnvidia-ml.so.1")
    return Path(re.findall(r"(/.*)/libnvidia-ml\.so", Path("/proc/self/maps").read_text())[0])


@dataclass
class ContainerPlace:
    engine: Engine
    identity: str
    """The image's id."""
    memory: int
    worker: list[str] = field(default_factory=list)
    """A command to start in place of the usual worker, with `mounts` and `variables` that it needs."""
    mounts: list[Mount] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    _has_python: bool = True
    _has_toolkit: bool = True

    def with_folder(self, folder: Path, inside: str) -> "ContainerPlace":
        """Its containers may write to that folder."""
        return replace(self, mounts=[*self.mounts, Mount(inside, str(folder), "bind")])

    def start(self, runtime: str, gpu: Gpu | None, case: Mapping[str, str] | None = None) -> Session:
        # As they were for this try: another thread may learn better meanwhile.
        has_python, has_toolkit = self._has_python, self._has_toolkit
        try:
            return ContainerSession(self, runtime, gpu, case or {}, is_lent=not has_python)
        except BrokenError as error:
            detail = error.message + getattr(error, "log", "")
            if gpu and has_toolkit and _NO_TOOLKIT.search(error.message):
                self._has_toolkit = False
            elif has_python and not self.worker and any(words in detail for words in _NO_PYTHON):
                self._has_python = False
            else:
                raise
        return self.start(runtime, gpu, case)

    def shell(self, folder: Path, gpu: Gpu | None, command: list[str], case: Mapping[str, str]) -> int:
        if not shutil.which("docker"):
            hint = "Install Docker's client."
            raise HarnessError("a shell in a container needs the `docker` command", hint)
        self.start("command", gpu).close()  # finds out how the GPU can be passed
        command = command or ["sh", "-c", "exec $(command -v bash || echo sh)"]
        mounts = [Mount("/work", str(folder), "bind")]
        if case and not self._has_python:
            mounts.append(lend_python(self.engine.cache))
        is_terminal = sys.stdin.isatty()
        container = self.create(command, "command", gpu, mounts, case, working_dir="/work", tty=is_terminal)
        try:
            return subprocess.call(["docker", "start", "--attach", "--interactive", container])
        finally:
            self.engine.remove_container(container)

    def create(
        self,
        command: list[str],
        runtime: str,
        gpu: Gpu | None,
        mounts: list[Mount],
        case: Mapping[str, str],
        **more: Any,
    ) -> str:
        api, cache = self.engine.api, self.engine.cache
        access = self._access(gpu)
        own = self._image_variables() if gpu else {}
        variables = self.variables | self._variables(runtime, gpu, access, own)
        if case:
            mounts = [*mounts, self._mount_variables(case)]
            command = [*self._python, "-c", _WITH_VARIABLES, *command]
        tmpfs = {"/tmp": "exec,mode=1777"}
        if gpu and access.request and not gpu.is_data_centre and "NVIDIA_REQUIRE_CUDA" in own:
            # The toolkit may prefer the image's driver, which fails on this GPU with error 804.
            tmpfs[_COMPAT] = "ro"
        # SELinux denies the mounts and the GPU. Relabelling would reach a user's hard-linked files.
        label = ["label=disable"] if self.engine.has_selinux else []
        libraries = [Mount(inside, host, "bind", read_only=True) for inside, host in access.libraries.items()]
        request = DeviceRequest(
            device_ids=[access.request or ""], capabilities=[["gpu", "compute", "utility"]]
        )
        with engine_errors("creating the container"):
            host_config = api.create_host_config(
                network_mode="none",
                read_only=True,
                cap_drop=["ALL"],
                security_opt=["no-new-privileges", *label],
                mem_limit=self.memory,
                memswap_limit=self.memory,
                pids_limit=_MOST_THREADS,
                shm_size="1g",
                tmpfs=tmpfs,
                log_config=LogConfig(type="none"),
                # As process 1, Python would ignore some signals and report an abort as a segfault.
                init=True,
                auto_remove=True,
                mounts=self.mounts + mounts + libraries,
                devices=access.devices,
                group_add=sorted({str(os.stat(node).st_gid) for node in access.devices} - {"0"}),
                device_requests=[request] if access.request else [],
            )
            # Attached to our end of its standard input, it ends when we do, even on SIGKILL.
            created = api.create_container(
                self.identity,
                entrypoint=command,
                stdin_open=True,
                user=f"{os.getuid() or _NOBODY}:{os.getgid() or _NOBODY}",
                environment=variables,
                labels={OWNER_LABEL: f"{cache.identity}/{cache.scratch.name}"},
                healthcheck={"test": ["NONE"]},
                host_config=host_config,
                use_config_proxy=False,
                **more,
            )
        return str(created["Id"])

    @property
    def _python(self) -> list[str]:
        return self.worker[:1] or (["python3"] if self._has_python else LENT_PYTHON)

    def _mount_variables(self, variables: Mapping[str, str]) -> Mount:
        """In the container's own settings, the engine would show them and its hooks on the host obey them."""
        folder = self.engine.cache.new_scratch_folder()
        with engine_errors("passing the case's variables"):
            (folder / "values").write_text(json.dumps(dict(variables)))
            make_readable(folder)
        return Mount("/harness/variables", str(folder), "bind", read_only=True)

    def _access(self, gpu: Gpu | None) -> GpuAccess:
        if gpu is None:
            return GpuAccess()
        # Podman accepts a device request and ignores it, so there is no failure to learn from.
        takes_requests = self._has_toolkit and not self.engine.is_podman
        return GpuAccess(gpu.uuid) if takes_requests else by_device_nodes(gpu)

    def _image_variables(self) -> dict[str, str]:
        image = self.engine.inspect(self.identity) or {"Config": {}}
        return dict(entry.split("=", 1) for entry in image["Config"].get("Env") or [])

    def _variables(
        self, runtime: str, gpu: Gpu | None, access: GpuAccess, own: dict[str, str]
    ) -> dict[str, str]:
        variables = worker_variables(runtime, gpu) | {"HOME": "/tmp", "HARNESS_CONTAINER": "1"}
        if access.request:
            # The toolkit would refuse an image on drivers that run it by minor-version compatibility.
            variables["NVIDIA_DISABLE_REQUIRE"] = "1"
        else:
            # Where NVIDIA's runtime is the default, an image's own setting would bring in every GPU.
            variables["NVIDIA_VISIBLE_DEVICES"] = "void"
        if not self._has_python:
            variables["HARNESS_LENT_PYTHON"] = "1"
        folders = [DRIVER_FOLDER] if access.libraries else []
        if gpu and runs_forward(own.get("CUDA_VERSION", ""), gpu):
            # NGC's entrypoint would do this, but it is not run, and it needs a writable image.
            folders = [f"{_COMPAT}/lib.real", _COMPAT, *folders]
        if folders:
            variables["LD_LIBRARY_PATH"] = own.get("LD_LIBRARY_PATH", "")
            prepend(variables, "LD_LIBRARY_PATH", folders)
        return variables


class ContainerSession(Session):
    """One container serves many cells, and sees the files of one at a time. A case's own code is its last."""

    def __init__(
        self, place: ContainerPlace, runtime: str, gpu: Gpu | None, case: Mapping[str, str], is_lent: bool
    ) -> None:
        super().__init__(place.engine.cache.new_scratch_folder())
        self._engine = place.engine
        self._container: str | None = None
        self._socket: socket.socket | None = None
        self._shared: dict[Path, str] = {}
        self._is_spent = False
        try:
            with engine_errors("starting the container"):
                stream = self._start(place, runtime, gpu, case, is_lent)
            self._listen(self._replies(stream))
        except BaseException:
            self.close()
            raise

    @property
    def is_idle(self) -> bool:
        return super().is_idle and not self._is_spent

    def _start(
        self, place: ContainerPlace, runtime: str, gpu: Gpu | None, case: Mapping[str, str], is_lent: bool
    ) -> Any:
        inputs, outputs = self._folder / "in", self._folder / "out"
        shutil.copytree(WORKER, inputs / "worker", ignore=shutil.ignore_patterns("__pycache__"))
        outputs.mkdir()
        make_readable(self._folder)
        mounts = [
            Mount("/harness/in", str(inputs), "bind", read_only=True),
            Mount("/harness/out", str(outputs), "bind"),
        ]
        if is_lent:
            mounts.append(lend_python(self._engine.cache))
        command = place.worker or [*(LENT_PYTHON if is_lent else ["python3"]), _BOOT, runtime]
        self._container = place.create(command, runtime, gpu, mounts, case, working_dir="/tmp")
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        stream: Any = self._engine.api.attach_socket(self._container, params=streams)
        self._socket = getattr(stream, "_sock", stream)
        self._engine.api.start(self._container)
        return stream

    def share(self, path: Path) -> str:
        if path not in self._shared:
            folder = self._folder / "in" / "job" / str(len(self._shared))
            with engine_errors(f"sharing {path.name} with the container"):
                folder.mkdir(parents=True)
                if path.is_dir():
                    shutil.copytree(path, folder / path.name, copy_function=link_or_copy)
                else:
                    link_or_copy(path, folder / path.name)
                make_readable(folder.parent)
            self._shared[path] = f"/harness/in/job/{folder.name}/{path.name}"
        return self._shared[path]

    @contextlib.contextmanager
    def run(
        self, job: dict[str, Any], timeout: float, memory: int, *, keep: bool = False
    ) -> Iterator[tuple[Reply, Path]]:
        # Such code has the worker's own user, so no cleaning after it could be trusted.
        self._is_spent = _brings_code(job)
        try:
            with super().run(job, timeout, memory, keep=keep) as result:
                yield result
        finally:
            self._shared.clear()
            remove_tree(self._folder / "in" / "job")

    def _inside(self, output_folder: Path) -> str:
        return f"/harness/out/{output_folder.name}"

    def _replies(self, stream: Any) -> Iterator[bytes]:
        for channel, data in frames_iter(stream, tty=False):
            if channel == STDOUT:
                yield data
            else:
                self._noise.add(data)

    def _send(self, data: bytes) -> None:
        assert self._socket is not None
        self._socket.sendall(data)

    def _describe_end(self) -> str:
        return "the container ended unexpectedly, or the Docker engine was lost"

    def _stop(self) -> None:
        if self._socket:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
        if self._container:
            self._engine.remove_container(self._container)


def _brings_code(job: dict[str, Any]) -> bool:
    """Whether it runs a case's own code, and not only a model."""
    has_engine = any("engine" in build for build in job.get("builds", []))
    return bool(job.get("command") or job.get("plugins") or has_engine)
