"""What a worker is told to do for a cell, and the files that it may leave."""

import shutil
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from harness.catalog.features import Feature
from harness.environments.session import open_output
from harness.formats.errors import BrokenError
from harness.models.description import MODEL
from harness.models.inputs import Feed
from harness.models.prepare import Build, Prepared
from harness.runner.plan import Task
from harness.verdict.admission import Admission

ENGINE, TIMINGS = "engine.plan", "timings.cache"


def write_job(
    task: Task,
    prepared: Prepared,
    share: Callable[[Path], str],
    admission: Admission,
    engine: Path | None,
    timings: Path | None,
) -> dict[str, Any]:
    """`share` gives the path at which the worker sees a file. An `engine` is loaded in place of building.

    `timings` is the timing cache of earlier trials, which may be empty.
    """
    variant, files = task.variant, prepared.material.files
    if variant.case.spec.command:
        return {"command": variant.case.spec.command, "case": share(files["command"])}
    engine, options = engine or files.get("engine"), admission.builder_options(prepared)

    spec, only_built = variant.case.spec, admission.why_only_built(prepared)
    has_profiles = any(build.profiles[1:] for build in prepared.builds)

    def describe_feed(feed: Feed) -> dict[str, Any]:
        inputs = {name: share(path) for name, path in feed.files.items()}
        profile = spec.profile_of(feed.chosen) if has_profiles else None
        return {"index": feed.index, "inputs": inputs, "shapes": feed.chosen, "profile": profile}

    def describe(build: Build) -> dict[str, Any]:
        feeds = [] if task.is_builder or only_built else list(map(describe_feed, build.feeds))
        if engine:
            return {"engine": share(engine), "feeds": feeds}
        assert build.model is not None
        return {
            "model": f"{share(build.model.folder)}/{MODEL}",
            "feeds": feeds,
            "calibration": {name: share(path) for name, path in build.calibration.items()},
            "profiles": list(map(asdict, build.profiles)),
            "held_nodes": list(map(asdict, build.held_nodes)) if "layer_precisions" in options else [],
        }

    tactics = prepared.material.tactics
    # A timing cache and a selector do not go together, and the inspector can tell the tactics too.
    records = options.get("record_tactics") and "timing_cache" not in files
    selects = bool(tactics or records) and Feature.TACTIC_CHOICE in admission.features
    if selects or "timing_cache" in files or Feature.TIMING_CACHE not in admission.features:
        timings = None
    return {
        "gpu": bool(task.gpus),
        "features": admission.features,
        "builds": [describe(build) for build in prepared.builds],
        "options": options,
        "lines": variant.lines,
        "selects_tactics": selects,
        "tactics": tactics.get("tactics", {}),
        "exclude_tactics": tactics.get("exclude_tactics", {}),
        "timing_cache": share(files["timing_cache"]) if "timing_cache" in files else None,
        "timings": timings and {"given": share(timings), "keep": TIMINGS},
        "input_types": {each.name: each.type for each in admission.retyped(prepared)},
        "plugins": [share(path) for path in prepared.material.plugins],
        "precision_flag": variant.precision if prepared.route in ("flag", "calibrator") else None,
        "model_flags": admission.model_flags(prepared),
        "operators": list(prepared.built_info.nodes),
        "calibration": {"cache": share(files["calibration"]) if "calibration" in files else None},
        "keep_engine": ENGINE if task.is_builder else None,
    }


def copy_output(job_folder: Path, name: str, folder: Path) -> Path:
    """Saves a file from a job's folder, which does not last."""
    keeping = BrokenError.on_os_error(f"{name} cannot be kept")
    with keeping, open_output(job_folder, name) as source, (folder / name).open("wb") as file:
        shutil.copyfileobj(source, file)
    return folder / name
