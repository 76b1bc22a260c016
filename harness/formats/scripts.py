"""What can be told of a user's script without running it: what it is, and what it needs."""

import ast
import os
import re
from collections.abc import Sequence
from pathlib import Path

from harness.formats.errors import InputError
from harness.formats.runtimes import RUNTIME_PACKAGES
from harness.formats.text import decode

# Comments, hashes, indexes, and the backslash before a line of hashes.
_LEFT_OUT = re.compile(r"(^|\s)(#|--(?!editable|requirement)|-[if]\s).*|\\$")
_ONNX_PACKAGES = ("onnx", "onnxscript", "onnx-graphsurgeon")
_ARCHIVES = (".whl", ".gz", ".zip", ".tar", ".tgz", ".bz2", ".xz")


def builds_model(script: Path) -> bool:
    """Whether it is there for its build(). A program that runs a runtime may have a build() of its own."""
    if script.name.lower() == "model.py":
        return True
    try:
        tree = ast.parse(_read(script))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{script} is not Python that can be read: {error}", "Mend the script.") from None
    defined, imported, called = set(), set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name, col_offset=0) | ast.Name(id=name, ctx=ast.Store(), col_offset=0):
                defined.add(name)
            case ast.ImportFrom(module=module, names=names):
                defined |= {each.asname or each.name for each in names}
                imported.add(module or "")
            case ast.Import(names=names):
                imported |= {each.name for each in names}
            case ast.Call(func=ast.Name(id=name)):
                called.add(name)
    uses_runtime = any(name.replace("_", "-") in RUNTIME_PACKAGES for name in imported)
    return "build" in defined and not (uses_runtime and "build" in called)


def read_requirements(path: Path) -> tuple[str, ...]:
    """Packages by name. The file is a stranger's, so it chooses no index and names no code to fetch."""
    from packaging.requirements import InvalidRequirement, Requirement

    lines = decode(_read(path), path).splitlines() if path.is_file() else []
    found = []
    for number, line in enumerate(lines, start=1):
        if not (text := _LEFT_OUT.sub("", line).strip()):
            continue
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            requirement = None
        if requirement is None or requirement.url or requirement.name.lower().endswith(_ARCHIVES):
            hint = "Give packages by name, such as onnx==1.16.0, with no path, URL or other file."
            raise InputError(f"{path}:{number}: this is not a package's name", hint)
        found.append(str(requirement))
    return tuple(found)


def usual_imports(command: Sequence[str], folder: Path) -> tuple[str, ...]:
    """Those of ONNX's own packages that the command's scripts import, which no runtime brings along."""
    scripts = [folder / word for word in command if word.endswith(".py") and os.path.isfile(folder / word)]
    text = b"\n".join(map(_read, scripts)).decode(errors="replace")
    statements = re.findall(r"^\s*(?:from [\w.]+|import [^#;\n]+)", text, re.MULTILINE)
    modules = {name for each in statements for name in re.findall(r"(?<![\w.])\w+", each)}
    return tuple(name for name in _ONNX_PACKAGES if name.replace("-", "_") in modules)


def _read(path: Path) -> bytes:
    with InputError.on_os_error(path, "Check its permissions."):
        return path.read_bytes()
