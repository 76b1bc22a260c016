"""The timing cache that the trials of a search pass on, so that each times only the layers that are new."""

from pathlib import Path

from harness.catalog.gpu import Gpu
from harness.environments.cache import Cache
from harness.formats.threads import Once
from harness.runner.job import TIMINGS, copy_output
from harness.runner.plan import Task


class Timings:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._files = Once[Path]()

    def file_for(self, task: Task, gpu: Gpu | None) -> Path | None:
        """It is empty before the first trial."""
        return self._files.get((task.stack, gpu), self._new_file) if task.borrows_timings and gpu else None

    def take(self, task: Task, gpu: Gpu | None, job_folder: Path) -> None:
        if (file := self.file_for(task, gpu)) and (job_folder / TIMINGS).exists():
            copy_output(job_folder, TIMINGS, file.parent)

    def _new_file(self) -> Path:
        (file := self._cache.new_scratch_folder() / TIMINGS).touch()
        return file
