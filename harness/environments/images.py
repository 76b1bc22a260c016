"""Makes the image of a stack."""

import contextlib
import os
import platform
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.catalog.stack import Dockerfile, Image, Stack, Wheels
from harness.catalog.wheels import no_wheel_offline
from harness.environments.cache import link_or_copy, make_readable, remove_tree
from harness.environments.container import ContainerPlace
from harness.environments.docker_engine import Engine, engine_errors, no_image_offline
from harness.environments.installer import Installer
from harness.environments.session import WorkerError
from harness.environments.venv import choose_python
from harness.formats import shipped
from harness.formats.errors import SkipError, no_combination
from harness.formats.files import digest

_TEMPLATE = shipped.DOCKERFILES / "wheels.Dockerfile"
_SITE = "/opt/harness/site"


@dataclass(frozen=True)
class Images:
    engine: Engine
    installer: Installer
    memory: int

    def make(self, stack: Stack) -> ContainerPlace:
        origin = _origin(stack)
        image = self.engine.pull(origin.name) if isinstance(origin, Image) else self._build(origin)
        if stack.wheels:
            image = self._add_wheels(image, stack.wheels)
        return ContainerPlace(self.engine, image, self.memory)

    def is_present(self, stack: Stack) -> bool:
        origin = _origin(stack)
        if isinstance(origin, Image):
            image = (self.engine.inspect(origin.name) or {}).get("Id")
        else:
            image = self.engine.built(_tag(origin))
        if image and stack.wheels:
            image = self.engine.built(_wheels_tag(image, stack.wheels))
        return image is not None

    def check_offline(self, stack: Stack) -> None:
        """Raises where what the wheels go into needs a network. A user's own Dockerfile may not."""
        origin = _origin(stack)
        if isinstance(origin, Image):
            if not self.engine.inspect(origin.name):
                raise no_image_offline(origin.name)
        elif origin.base and not self.engine.built(_tag(origin)):
            if stack.missing_wheel:
                raise no_wheel_offline(stack.missing_wheel)
            problem = "its image is not available offline, as it is built from NVIDIA's apt packages"
            raise SkipError(problem, "Run it once with a network.")

    def _build(self, recipe: Dockerfile) -> str:
        """Every time: the engine's layer cache makes it quick, and a changed file is noticed."""
        earlier = self.engine.built(_tag(recipe))
        if recipe.base is None:
            image = self.engine.build(recipe.path, dict(recipe.args), _tag(recipe))
        else:
            image = self._build_template(recipe, recipe.base)
        if earlier and earlier != image:
            self.engine.retire(earlier)
        return image

    def _build_template(self, recipe: Dockerfile, base: str) -> str:
        mirror = os.environ.get("HARNESS_APT_REPOSITORY", "")
        args = dict(recipe.args) | {"BASE": self.engine.pull(base), "REPOSITORY": mirror}
        with self._context(recipe.path) as dockerfile:
            shutil.copy(shipped.DOCKERFILES / "install-pinned.sh", dockerfile.parent)
            if recipe.tarball:
                link_or_copy(recipe.tarball.resolve(), dockerfile.parent / "tensorrt.tar.gz")
            try:
                return self.engine.build(dockerfile, args, _tag(recipe))
            except WorkerError as error:
                if lacking := re.search(r"no apt package matches \S+", error.log):
                    raise no_combination(lacking[0]) from None
                raise

    def _add_wheels(self, base: str, wheels: Wheels) -> str:
        """uv installs on the host, so that neither index credentials nor the network reach the build."""
        tag = _wheels_tag(base, wheels)
        if present := self.engine.built(tag):
            return present
        python, glibc = self._look_inside(base)
        if wheels.pins and python not in wheels.pythons:
            needed = " or ".join(wheels.pythons)
            raise SkipError(f"the image has Python {python}, and {wheels.pins[0]} needs {needed}")
        # uv knows only some manylinux levels.
        level = next((level for level in (*range(40, 30, -1), 28) if level <= glibc), 17)
        with self._context(_TEMPLATE) as dockerfile:
            site = dockerfile.parent / "site"
            target = [f"--target={site}", f"--python={sys.executable}", f"--python-version={python}"]
            target += [f"--python-platform={platform.machine()}-manylinux_2_{level}"]
            # An override whose marker never holds removes a dependency.
            overrides = dockerfile.with_name("overrides.txt")
            overrides.write_text("".join(f"{name}; sys_platform == 'never'\n" for name in wheels.left_out))
            self.installer.install(wheels, [*target, f"--overrides={overrides.as_uri()}"])
            folders = [f"{_SITE}/{path.relative_to(site)}" for path in sorted(site.glob("nvidia/*/lib"))]
            (site / "nvidia").mkdir(exist_ok=True)
            make_readable(site)
            (site / "nvidia").rename(dockerfile.with_name("nvidia"))
            args = {"BASE": base, "LIBRARIES": ":".join(folders or [_SITE])}
            return self.engine.build(dockerfile, args, tag)

    def _look_inside(self, image: str) -> tuple[str, int]:
        """The minor versions of its Python and its C library."""
        session = ContainerPlace(self.engine, image, self.memory).start("command", None)
        session.close()
        if not (version := session.greeting.versions.get("python")):
            problem = "wheels cannot go into an image that has no Python 3.6 or later"
            raise SkipError(problem, "Add one to it.")
        python = ".".join(version.split(".")[:2])
        return python, int(session.greeting.glibc.rpartition(".")[2] or 17)

    @contextlib.contextmanager
    def _context(self, template: Path) -> Iterator[Path]:
        folder = self.engine.cache.new_scratch_folder()
        try:
            with engine_errors(f"preparing {template.name}"):
                yield Path(shutil.copy(template, folder))
        finally:
            remove_tree(folder)


def _origin(stack: Stack) -> Image | Dockerfile:
    if isinstance(stack.origin, Image | Dockerfile):
        return stack.origin
    assert stack.wheels is not None
    return python_image(str(choose_python(stack.wheels.pythons, stack.wheels.pythons)))


def python_image(python: str) -> Image:
    # Later Debians refuse the executable stack that ONNX Runtime asks for until 1.16.
    default = "python:{python}-slim-" + ("bullseye" if python == "3.6" else "bookworm")
    return Image(os.environ.get("HARNESS_BASE_IMAGE", default).replace("{python}", python))


def _tag(recipe: Dockerfile) -> str:
    return digest(recipe.path, recipe.args, recipe.base, recipe.tarball)


def _wheels_tag(base: str, wheels: Wheels) -> str:
    name = re.sub(r"[^\w.]+", "-", wheels.name)[:80]
    more = wheels.extras + wheels.requirements
    return f"{name}-{digest(base, wheels.pins, more, wheels.left_out, _TEMPLATE.read_text())[:12]}"
