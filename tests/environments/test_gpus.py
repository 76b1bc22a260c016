"""Finding, locking and watching GPUs, with a fake of NVML's answers."""

import os
import subprocess
import sys
import uuid
from types import SimpleNamespace

import pynvml
import pytest

from harness.catalog.gpu import Gpu
from harness.environments.container import mig_nodes
from harness.environments.gpu_lock import exclusive
from harness.environments.gpus import find_gpus
from harness.environments.neighbours import Neighbours, watching
from harness.formats.errors import BrokenError

SMALL = {"UUID": "MIG-small", "Name": "A100 MIG 1g.5gb", "GpuInstanceId": 7, "ComputeInstanceId": 0}
LARGE = {"UUID": "MIG-large", "Name": "A100 MIG 3g.20gb", "GpuInstanceId": 2, "ComputeInstanceId": 1}
A100 = {"Name": "A100", "CudaComputeCapability": (8, 0), "Brand": 14, "MaxMigDeviceCount": 7}
DEVICES = [
    A100 | {"UUID": "GPU-split", "MinorNumber": 3, "MigMode": [1, 1], 0: SMALL, 2: LARGE},
    A100 | {"UUID": "GPU-split-into-nothing", "MigMode": [1, 1]},
    A100 | {"UUID": "GPU-split-at-next-reset", "MigMode": [0, 1]},
    {"UUID": "GPU-desktop", "Name": "RTX 3070", "CudaComputeCapability": (8, 6), "Brand": 5},
]


@pytest.fixture
def driver(monkeypatch):
    def answer(device, question):
        if question not in device:
            raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)
        return device[question]

    monkeypatch.setattr("harness.environments.gpus.ctypes.CDLL", lambda _: None)
    for name in {name for device in (*DEVICES, SMALL) for name in device if isinstance(name, str)}:
        monkeypatch.setattr(pynvml, f"nvmlDeviceGet{name}", lambda device, name=name: answer(device, name))
    for name, call in {
        "nvmlInit": lambda: None,
        "nvmlShutdown": lambda: None,
        "nvmlSystemGetDriverVersion": lambda: "535.54.03",
        "nvmlDeviceGetCount": DEVICES.__len__,
        "nvmlDeviceGetHandleByIndex": DEVICES.__getitem__,
        "nvmlDeviceGetMigDeviceHandleByIndex": answer,
    }.items():
        monkeypatch.setattr(pynvml, name, call)


def test_a_partitioned_gpu_is_its_mig_devices(driver):
    assert find_gpus("all") == [
        Gpu("MIG-small", "A100 MIG 1g.5gb", "8.0", "535.54.03", 0, 3, True, (7, 0)),
        Gpu("MIG-large", "A100 MIG 3g.20gb", "8.0", "535.54.03", 0, 3, True, (2, 1)),
        Gpu("GPU-split-at-next-reset", "A100", "8.0", "535.54.03", 2, 2, True),
        Gpu("GPU-desktop", "RTX 3070", "8.6", "535.54.03", 3, 3, False),
    ]


def test_one_is_chosen_by_its_uuid_and_all_by_the_parents_index(driver, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "MIG-large")
    assert [gpu.uuid for gpu in find_gpus()] == ["MIG-large"]
    assert [gpu.uuid for gpu in find_gpus("0")] == ["MIG-small", "MIG-large"]


def test_its_device_nodes(tmp_path, monkeypatch):
    table = tmp_path / "mig-minors"
    table.write_text("config 1\ngpu3/gi2/access 426\ngpu3/gi2/ci0/access 427\ngpu3/gi2/ci1/access 428\n")
    monkeypatch.setattr("harness.environments.container._MIG_MINORS", table)
    assert mig_nodes(Gpu("MIG-large", "", "", "", minor=3, mig=(2, 1))) == [
        "/dev/nvidia-caps/nvidia-cap426",
        "/dev/nvidia-caps/nvidia-cap428",
    ]
    assert mig_nodes(Gpu("GPU-whole", "", "", "")) == []
    with pytest.raises(BrokenError, match="does not list the MIG device MIG-small"):
        mig_nodes(Gpu("MIG-small", "", "", "", minor=3, mig=(7, 0)))


def test_an_old_drivers_uuid_can_be_locked(tmp_path, monkeypatch):
    monkeypatch.setattr("harness.environments.gpu_lock._LOCKS", tmp_path)
    with exclusive(Gpu("MIG-GPU-split/7/0", "", "", "")):
        assert "trt-harness-MIG-GPU-split-7-0.lock" in os.listdir(tmp_path)


TAKE = """
import sys
from harness.catalog.gpu import Gpu
from harness.environments.gpu_lock import exclusive
print("asking", flush=True)
with exclusive(Gpu(sys.argv[1], "", "", "")):
    print(open(sys.argv[2]).read())
"""


def test_a_gpu_is_held_by_one_process_at_a_time(tmp_path):
    held, free, state = f"test-{uuid.uuid4()}", f"test-{uuid.uuid4()}", tmp_path / "state"
    state.write_text("held")
    with exclusive(Gpu(held, "", "", "")):
        waiting = subprocess.Popen(
            [sys.executable, "-c", TAKE, held, state], stdout=subprocess.PIPE, text=True
        )
        assert waiting.stdout.readline() == "asking\n"
        assert (
            subprocess.check_output([sys.executable, "-c", TAKE, free, state], text=True).split()[1] == "held"
        )
        state.write_text("released")
    assert waiting.stdout.read() == "released\n"
    assert waiting.wait() == 0


@pytest.mark.parametrize(
    ("used", "percent", "seen"),
    [(0, 99, Neighbours()), (500 << 20, 99, Neighbours(True, 0)), (4 << 30, 0, Neighbours(False, 4 << 30))],
)
def test_other_programs_are_noticed_through_an_old_drivers_calls(driver, monkeypatch, used, percent, seen):
    def memory(_device, version=None):
        if version:
            raise pynvml.NVMLError(pynvml.NVML_ERROR_FUNCTION_NOT_FOUND)
        return SimpleNamespace(used=used, total=8 << 30)

    monkeypatch.setattr("harness.environments.neighbours._TICK", 0)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetHandleByUUID", lambda uuid: uuid)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetMemoryInfo", memory)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetUtilizationRates", lambda _: SimpleNamespace(gpu=percent))
    with watching(Gpu("GPU-desktop", "", "", ""), is_one_process=False) as neighbours:
        pass
    assert neighbours == seen
