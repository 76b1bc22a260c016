"""Builds and pulls with a real engine and a real registry on loopback."""

import dataclasses
import io
import json
import re
import shutil
import socket
import subprocess
import tarfile
import time
import uuid
from pathlib import Path

import pytest

from harness import api
from harness.api.arguments import choose_variants
from harness.catalog.index import PYTHONS
from harness.catalog.stack import Image, Stack, Wheels
from harness.formats.environment import parse_environment
from harness.formats.runtimes import RUNTIMES
from harness.formats.settings import Settings
from harness.runner.lab import Lab
from tests import models
from tests.catalog.local_index import forget_index_settings, write_wheel
from tests.conftest import missing
from tests.worker.jobs import job

pytestmark = pytest.mark.docker

FAKE_TRTEXEC = """#!/bin/sh
echo "&&&& RUNNING TensorRT.trtexec [TensorRT v8601] # a fake"
echo "--onnx --saveEngine --minShapes --optShapes --maxShapes"
for word; do case $word in --saveEngine=*) echo plan > "${word#*=}" ;; esac; done
echo "&&&& PASSED TensorRT.trtexec"
"""


@pytest.fixture(scope="module", autouse=True)
def _own_cache(tmp_path_factory, docker_client):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARNESS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
        api.prune()


@pytest.fixture
def settings(tmp_path):
    return Settings(out=tmp_path / "reports", isolation="docker")


@pytest.fixture
def shell_image(docker_client):
    """Makes an image of a shell, its C library and these files. It has no Python, and is quick to push."""
    made = []

    def make(files, name=None):
        shell = shutil.which("sh")
        linked = re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", shell], text=True))
        contents = {"/bin/sh": Path(shell).read_bytes()} | {path: Path(path).read_bytes() for path in linked}
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            scratch = tarfile.TarInfo("tmp")
            scratch.type, scratch.mode = tarfile.DIRTYPE, 0o1777
            tar.addfile(scratch)
            for path, data in (contents | {path: text.encode() for path, text in files.items()}).items():
                member = tarfile.TarInfo(path.lstrip("/"))
                member.size, member.mode = len(data), 0o755
                tar.addfile(member, io.BytesIO(data))
        name = name or f"harness-test-{uuid.uuid4().hex}"
        docker_client.api.import_image_from_data(
            archive.getvalue(), name, changes=['ENTRYPOINT ["/no/such"]']
        )
        made.append(docker_client.images.get(name).id)
        return name

    yield make
    api.prune()
    for image in docker_client.images.list():
        if image.id in made:
            image.remove(force=True)


@pytest.fixture
def registry(tmp_path):
    if not shutil.which("docker-registry"):
        missing("docker-registry is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    configuration, log = tmp_path / "registry.yml", tmp_path / "registry.log"
    storage = {"filesystem": {"rootdirectory": str(tmp_path / "store")}}
    configuration.write_text(json.dumps({"version": "0.1", "storage": storage, "http": {"addr": address}}))
    with log.open("w") as output:
        server = subprocess.Popen(["docker-registry", "serve", configuration], stdout=output, stderr=output)
    while "listening on" not in log.read_text():
        assert server.poll() is None, log.read_text()
        time.sleep(0.05)
    yield address, server
    server.kill()
    server.wait()


@pytest.fixture
def case(tmp_path):
    """Passes where the image's /word says `good`."""
    return models.write_case(tmp_path / "case", command=["sh", "-c", "read word < /word; test $word = good"])


def probe(case, environment, settings):
    with Lab(settings) as lab:
        return lab.probe(choose_variants(case)[0], parse_environment(environment))


def test_a_rebuilt_image_is_noticed(case, settings, tmp_path, shell_image):
    (tmp_path / "image").mkdir()
    dockerfile = tmp_path / "image" / "Dockerfile"
    dockerfile.write_text(f"FROM {shell_image({})}\nARG NAME\nCOPY $NAME /word\n")
    environment = f"dockerfile={dockerfile},args.NAME=chosen"
    seen = []
    for word in ("bad", "bad", "good"):
        dockerfile.with_name("chosen").write_text(f"{word}\n")
        cell = probe(case, environment, settings)
        seen.append((cell.outcome, cell.reused))
    assert seen == [("error", False), ("error", True), ("pass", False)]
    images = [each.what for each in api.prune() if each.what.startswith("image")]
    assert len(images) == 2, "the image that was replaced is freed too"


def test_a_failed_build_is_broken(case, settings, tmp_path, shell_image):
    dockerfile = case / "Dockerfile"
    dockerfile.write_text(f"FROM {shell_image({'/word': 'good'})}\n")
    assert probe(case, f"dockerfile={dockerfile}", settings).outcome == "pass"
    dockerfile.write_text(f"{dockerfile.read_text()}RUN exit 7\n")
    cell = probe(case, f"dockerfile={dockerfile}", settings)
    assert cell.outcome == "broken"
    assert "building Dockerfile failed" in cell.message


def test_pulls(case, settings, registry, shell_image, docker_client):
    address, server = registry
    name, offline = f"{address}/app", dataclasses.replace(settings, offline=True)
    assert probe(case, f"image={name}", offline).outcome == "skipped"
    assert probe(case, f"image={name}", settings).outcome == "broken"

    docker_client.images.push(shell_image({"/word": "bad\n"}, name))
    docker_client.images.remove(name)
    assert api.run([case], environments=[f"image={name}"], dry_run=True, settings=settings).downloads == [
        name
    ]
    assert probe(case, f"image={name}", settings).outcome == "error"

    # The tag moves on in the registry, while the engine still has the old image under it.
    stale = docker_client.images.get(name)
    docker_client.images.push(shell_image({"/word": "good\n"}, name))
    stale.tag(name)
    cell = probe(case, f"image={name}", settings)
    assert (cell.outcome, cell.reused) == ("pass", False)

    server.kill()
    server.wait()
    cell = probe(case, f"image={name}", settings)
    assert (cell.outcome, cell.stage) == ("broken", "setup")
    assert f"pulling {name} failed" in cell.message
    assert probe(case, f"image={name}", offline).outcome == "pass"


def test_trtexec_runs_in_an_image_with_no_python(settings, shell_image):
    image = shell_image({"/usr/src/tensorrt/bin/trtexec": FAKE_TRTEXEC})
    with Lab(settings) as lab:
        session = lab.provider.provide(Stack(Image(image))).start(",".join(RUNTIMES), None)
        try:
            assert (session.greeting.runtime, session.greeting.versions) == ("trtexec", {"tensorrt": "8.6.1"})
            with session.run(job({"feeds": []}), 60, 1 << 30) as (reply, _):
                assert [event["event"] for event in reply.events][-2:] == ["built", "end"], reply.log
        finally:
            session.close()


def test_what_an_image_lacks_is_never_the_cases_fault(tmp_path, settings, shell_image):
    image = f"image={shell_image({})}"
    cases = [models.script_case(tmp_path / "a", "pass"), models.write_case(tmp_path / "b", models.healthy())]
    script, model = (probe(case, image, settings) for case in cases)
    assert (script.outcome, model.outcome) == ("broken", "broken")
    assert "cannot start python" in script.message
    assert "is installed there" in model.message


@pytest.fixture
def carried(tmp_path, settings, monkeypatch):
    """Offline, with a folder of two wheels, one of which needs the other."""
    forget_index_settings(monkeypatch)
    folder = tmp_path / "a folder"
    write_wheel(folder, "widget", "1.0", {"widget.py": ""}, requires=["gadget"])
    write_wheel(folder, "gadget", "1.0", {"gadget.py": ""})
    return dataclasses.replace(settings, offline=True, wheels=folder)


def test_packages_go_on_top_of_an_image_offline(tmp_path, carried, base_image, shell_image):
    case = models.script_case(tmp_path / "case", "import widget, gadget")
    for environment in (f"image={base_image},widget=1", "widget=latest"):
        cell = probe(case, environment, carried)
        assert (cell.outcome, cell.versions.get("widget"), cell.isolation) == ("pass", "1.0", "docker"), cell
    cell = probe(case, f"image={shell_image({})},widget=1", carried)
    assert cell.outcome == "skipped"
    assert "no Python" in cell.message


def test_a_dependency_can_be_left_to_the_image(carried, base_image):
    wheels = Wheels(("widget==1.0",), (), tuple(PYTHONS), left_out=("gadget",))
    with Lab(carried) as lab:
        session = lab.provider.provide(Stack(Image(base_image), wheels)).start("command", None)
        session.close()
    assert {"widget", "gadget"} & session.greeting.packages.keys() == {"widget"}


def test_releases_with_the_same_cuda_libraries_share_their_layer(
    tmp_path, carried, base_image, docker_client
):
    write_wheel(carried.wheels, "blas", "1.0", {"nvidia/blas/lib/libblas.so": "code"})
    case = models.script_case(tmp_path / "case", "open('/opt/harness/site/nvidia/blas/lib/libblas.so')")
    for version in ("1.0", "2.0"):
        write_wheel(carried.wheels, "solver", version, {"solver.py": f"{version}"}, requires=["blas"])
        assert probe(case, f"solver={version}", carried).outcome == "pass"
    images = [each for each in docker_client.images.list() if any(":solver-" in tag for tag in each.tags)]
    old, new, base = (
        set(each.attrs["RootFS"]["Layers"]) for each in (*images, docker_client.images.get(base_image))
    )
    assert len(old & new - base) == 1
