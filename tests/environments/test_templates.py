"""Builds the Dockerfile templates from an apt repository of dummy packages with NVIDIA's names."""

import io
import shutil
import subprocess
import tarfile
import uuid

import pytest

from harness import api
from harness.formats.environment import parse_environment
from harness.formats.errors import BrokenError, SkipError
from harness.formats.settings import Settings
from harness.runner.lab import Lab
from tests.catalog.local_index import forget_index_settings, serving, write_wheel
from tests.conftest import missing

pytestmark = pytest.mark.docker

# Each pin that the tests make has a newer rival that apt would prefer.
LIBRARIES = {
    "cuda-cudart-10-2": ("cudart", "10.2.89-1"),
    "cuda-cudart-11-3": ("cudart", "11.3.109-1"),
    "cuda-cudart-12-9": ("cudart", "12.9.79-1"),
    "libcublas10": ("cublas", "10.2.2.89-1 10.2.2.214-1 10.2.3.254-1"),
    "libcublas-11-3": ("cublas", "11.5.1.109-1"),
    "libcublas-12-9": ("cublas", "12.9.1.4-1"),
    "libcudnn8": ("cudnn", "8.2.1.32-1+cuda10.2 8.2.1.32-1+cuda11.3 8.2.4.15-1+cuda11.4 8.9.7.29-1+cuda12.2"),
    "libnvinfer8": ("nvinfer", "8.0.1-1+cuda10.2 8.0.1-1+cuda11.3 8.6.1.6-1+cuda12.0"),
    "libnvinfer11": ("nvinfer", "11.2.1.2-1+cuda12.9 11.2.1.2-1+cuda13.3 11.4.0.106-1+cuda13.4"),
}
EMPTY = ("python3", "python3-numpy", "cuda-nvrtc-10-2", "cuda-nvrtc-11-3", "cuda-nvrtc-12-9")


def write_package(folder, name, version, library=None, depends=""):
    root = folder / "root"
    (root / "DEBIAN").mkdir(parents=True, mode=0o755)
    (root / "DEBIAN" / "control").write_text(
        f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: none\nDescription: a dummy\n"
        + (f"Depends: {depends}\n" if depends else "")
    )
    if library:
        # Where the loader does not look by itself, as with NVIDIA's own.
        place = root / ("usr/lib" if library == "nvinfer" else "usr/local/cuda/lib64")
        file = place / f"lib{library}.so.{version.partition('-')[0]}"
        place.mkdir(parents=True)
        shutil.copy(folder / "empty.so", file)
        (place / f"lib{library}.so.{version.partition('.')[0]}").symlink_to(file.name)
    subprocess.run(["dpkg-deb", "-Znone", "--build", root, folder], check=True, capture_output=True)
    shutil.rmtree(root)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    if not (shutil.which("dpkg-scanpackages") and shutil.which("gcc")):
        missing("dpkg-dev and gcc are not installed")
    folder = tmp_path_factory.mktemp("apt")
    subprocess.run(["gcc", "-shared", "-xc", "/dev/null", "-o", folder / "empty.so"], check=True)
    for name in EMPTY:
        write_package(folder, name, "0.1")
    for name, (library, versions) in LIBRARIES.items():
        for version in versions.split():
            write_package(folder, name, version, library)
            for front in ("python3-libnvinfer", "libnvinfer-bin") if library == "nvinfer" else ():
                write_package(folder, front, version, depends=f"{name} (= {version})")
    listing = subprocess.run(["dpkg-scanpackages", "-m", "."], cwd=folder, check=True, capture_output=True)
    (folder / "Packages").write_bytes(listing.stdout)
    with serving(folder) as url:
        yield url


@pytest.fixture(scope="module")
def base(docker_client, base_image, repository, tmp_path_factory):
    """Its only source is a dead one that looks like NVIDIA's, as in their old images."""
    name = f"harness-test-{uuid.uuid4().hex}"
    dead = f"deb {repository}/developer.download.nvidia.com /"
    steps = f"cd /etc/apt && rm -f sources.list sources.list.d/* && echo {dead} > sources.list.d/old.list"
    recipe = io.BytesIO(f"FROM {base_image}\nRUN {steps}\n".encode())
    found = docker_client.containers.run(
        base_image, ["sh", "-c", "command -v apt-get || true"], remove=True, network_mode="none"
    )
    if not found:
        missing(f"the image {base_image} has no apt")
    docker_client.images.build(fileobj=recipe, tag=name, rm=True, network_mode="none")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARNESS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield name
        api.prune()
    docker_client.images.remove(name)


@pytest.fixture
def load(base, repository, monkeypatch, tmp_path):
    """Builds an environment, loads these libraries there, and gives the versions that were mapped."""
    forget_index_settings(monkeypatch)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("HARNESS_APT_REPOSITORY", repository)
    monkeypatch.setattr("harness.catalog.releases.NGC_IMAGE", base)
    # These images are small, and must not need the room of those that they stand for.
    monkeypatch.setattr("harness.environments.provider._disk_needed", lambda stack: 0)

    def run(environment, libraries, more=""):
        source = (
            "import ctypes; " + "".join(f"ctypes.CDLL('lib{name}'); " for name in libraries.split()) + more
        )
        with Lab(Settings(out=tmp_path / "reports", isolation="docker")) as lab:
            asked = environment if "ngc" in environment else f"{environment},base={base}"
            session = lab.provider.provide(lab.resolver.resolve(parse_environment(asked))).start(
                "command", None
            )
            try:
                job = {
                    "command": ["python", "-c", source],
                    "case": session.share(lab.cache.new_scratch_folder()),
                }
                with session.run(job, 60, 1 << 30) as (reply, _):
                    assert "ERROR" not in reply.log, reply.log
                    return reply.libraries
            finally:
                session.close()

    return run


@pytest.mark.parametrize("cublas", ["10.2.2.89", "10.2.3.254"])
def test_cuda_10_2_with_and_without_its_patch(load, cublas):
    loaded = load(
        f"tensorrt=8.0.1.6,cuda=10.2,cudnn=8.2,cublas={cublas}",
        "nvinfer.so.8 cudart.so.10 cudnn.so.8 cublas.so.10",
    )
    assert loaded == {"tensorrt": "8.0.1", "cuda": "10.2", "cudnn": "8.2.1.32", "cublas": cublas}


def test_a_build_that_is_known_only_by_its_major_version(load):
    loaded = load("tensorrt=11.2,cuda=12,runtime=trtexec", "nvinfer.so.11 cudart.so.12 cublas.so.12")
    assert loaded == {"tensorrt": "11.2.1.2", "cuda": "12.9", "cublas": "12.9.1.4"}


def test_a_library_is_swapped_in_an_ngc_image(load):
    assert load("ngc=21.08,cudnn=8.2.1,cublas=11.5.1", "cudnn.so.8 cublas.so.11") == {
        "cudnn": "8.2.1.32",
        "cublas": "11.5.1.109",
    }


def test_a_tarball(load, tmp_path):
    root = tmp_path / "TensorRT-8.0.1.6"
    for minor in range(6, 16):
        files = {"tensorrt/__init__.py": f"minor = {minor}"}
        write_wheel(root / "python", "tensorrt", "8.0.1.6", files, tag=f"cp3{minor}-none-linux_x86_64")
    (root / "lib").mkdir()
    subprocess.run(["gcc", "-shared", "-xc", "/dev/null", "-o", root / "lib/libnvinfer.so.8.0.1"], check=True)
    tarball = tmp_path / f"{root.name}.Linux.x86_64-gnu.cuda-11.3.cudnn8.2.tar.gz"
    with tarfile.open(tarball, "w:gz") as archive:
        archive.add(root, root.name)
    check = "import sys, tensorrt; assert tensorrt.minor == sys.version_info[1]"
    loaded = load(f"tarball={tarball}", "nvinfer.so.8.0.1 cudart.so.11 cudnn.so.8", check)
    assert loaded == {"tensorrt": "8.0.1", "cuda": "11.3", "cudnn": "8.2.4.15"}
    with pytest.raises(SkipError, match="is for cuda 11"):
        load(f"tarball={tarball},cuda=12", "")


def test_a_missing_package_is_told_from_a_missing_repository(load, repository, monkeypatch):
    with pytest.raises(SkipError, match=r"no apt package matches libcudnn8=8\.77"):
        load("tensorrt=8.0.1.6,cudnn=8.77", "")
    monkeypatch.setenv("HARNESS_APT_REPOSITORY", f"{repository}/gone")
    with pytest.raises(BrokenError, match=r"building cuda\.Dockerfile failed"):
        load("tensorrt=8.0.1.6,cudnn=8.77", "")
