import subprocess
import sys


def test_a_run_loads_nothing_for_its_report_before_the_first_cell():
    code = "import sys, harness.cli, harness.cli.progress, harness.api.runs; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    slow = {"jinja2", "rich", "yaml", "ruamel.yaml", "numpy", "docker", "harness.search", "harness.reduce"}
    assert "harness.runner.lab" in loaded.split()
    assert not slow.intersection(loaded.split())
