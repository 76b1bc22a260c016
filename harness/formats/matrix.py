"""Find and load cases and matrices."""

import glob
import itertools
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from harness.formats import shipped
from harness.formats.case import CaseFile
from harness.formats.document import Document, Format, Section, as_list, fold, one_or_more, typed, validate
from harness.formats.environment import Entry, Environment
from harness.formats.errors import InputError, nearest, suggest
from harness.formats.inputs import (
    RANDOM,
    files_of,
    find_inputs,
    inputs_argument,
    parse_inputs_option,
    split_pairs,
)
from harness.formats.scripts import builds_model, read_requirements, usual_imports
from harness.formats.secrets import is_hidden
from harness.formats.selector import Selector
from harness.formats.variants import Case

REFERENCES = ("onnxruntime", "onnx", "none")
CASE_FILES = ("case.yaml", "case.yml")
_MODEL_FILES = ("model.onnx", "model.py")


class MatrixFile(Section):
    """Every variant of every case runs in every environment."""

    format: Format = 1
    cases: Annotated[list[str], typed(as_list, str | list[str])] = Field(
        [], description="Folders, globs or .onnx files, relative to this file"
    )
    environments: Annotated[list[Entry], one_or_more(Entry)] = []
    exclude: Annotated[list[Selector], typed(as_list, list[Selector])] = []


@dataclass(frozen=True)
class Matrix:
    cases: list[Case]
    environments: list[Environment]
    exclude: list[dict[str, list[str]]] = field(default_factory=list)
    unasked: Path | None = None
    """The file that gave the environments, where it came with a case and the user did not name it."""


def load_matrix(path: Path, *, with_cases: bool = True) -> Matrix:
    document = _read(path)
    spec = validate(MatrixFile, document, document.data)
    folder = path.absolute().parent
    paths: list[Path] = []
    for index, pattern in enumerate(spec.cases if with_cases else []):
        if not (found := _find(pattern, folder)):
            raise document.error(["cases", index], f"'{pattern}' names no case", _near(folder / pattern))
        paths += found
    environments = []
    for index, entry in enumerate(spec.environments):
        for environment in entry.expand(folder):
            for key in ("dockerfile", "tarball"):
                if environment.get(key) and not (file := environment.path(key)).is_file():
                    raise document.error(["environments", index, key], f"{file} does not exist", _near(file))
            # Not taken from the host as after --env, because this file may have come with a stranger's case.
            if any(map(is_hidden, environment.group("args").values())):
                problem = "a secret was left out of this file"
                raise document.error(["environments", index, "args"], problem, "Write it over the ****.")
            environments.append(environment)
    return Matrix(_load_all(paths), environments, spec.exclude)


def load_cases(names: Sequence[str | os.PathLike[str]]) -> list[Case]:
    """Cases named on a command line: folders, files, globs, or shipped cases by name."""
    paths: list[Path] = []
    for name in (os.fspath(name) for name in names):
        found = _find(name, Path()) or _find(name, shipped.CASES) or _find(name, shipped.SHIPPED)
        if not found:
            close = nearest(Path(name).name, (path.name for path in shipped.CASES.iterdir()))
            hint = f"Did you mean the shipped case '{close}'?" if close else _near(Path(name))
            raise InputError(f"'{name}' names no case", hint)
        paths += found
    return _load_all(paths)


def load_case(name: str | os.PathLike[str]) -> Case:
    first, *others = load_cases([name])
    if others:
        raise InputError(f"'{os.fspath(name)}' names {len(others) + 1} cases", "Name one.")
    return first


def _find(pattern: str, folder: Path) -> list[Path]:
    pattern = os.path.expanduser(pattern.replace("\\", "/"))
    # A report writes $USER for the name, which a shell leaves alone within quotes.
    for name in (pattern, os.path.expandvars(pattern)):
        if name and os.path.exists(folder / name):
            return [folder / name]
    return [
        path
        for path in (folder / match for match in sorted(glob.glob(pattern, root_dir=folder, recursive=True)))
        if path.suffix.lower() == ".onnx"
        or path.name.lower() in CASE_FILES
        or _file_in(path, (*CASE_FILES, *_MODEL_FILES))
    ]


def _near(path: Path) -> str:
    close = nearest(path.name, glob.glob("*", root_dir=path.parent))
    return f"Did you mean '{close}'?" if close else "Check the path."


def _file_in(folder: Path, names: Sequence[str]) -> Path | None:
    with InputError.on_os_error(folder, "Check its permissions."):
        present = {path.name.lower(): path for path in folder.iterdir()} if folder.is_dir() else {}
    return next((present[name] for name in names if name in present), None)


def _load_all(paths: list[Path]) -> list[Case]:
    cases = [_load(path) for path in {path.resolve(): path for path in paths}.values()]
    # Equal names grow by their parent folders until they differ.
    for depth in itertools.count(1):
        counts = Counter(case.name for case in cases)
        if len(counts) == len(cases):
            break
        for index, case in enumerate(cases):
            if counts[case.name] > 1:
                cases[index] = replace(case, name="/".join(case.path.resolve().parts[-depth:]))
    return cases


def _load(path: Path) -> Case:
    folder = Path(os.path.abspath(path if path.is_dir() else path.parent))
    name = folder.name if path.is_dir() or path.name.lower() in CASE_FILES else path.stem
    file = _file_in(path, CASE_FILES) if path.is_dir() else path
    if file is None and not _file_in(path, _MODEL_FILES) and len(scripts := list(path.glob("*.py"))) == 1:
        file = scripts[0]
    if file is None:
        document = Document(path, {})
    elif file.suffix.lower() in (".yaml", ".yml"):
        document = _read(file)
    elif file.suffix.lower() == ".py" and not builds_model(file):
        document = Document(path, {"command": ["python", f"./{file.name}"]})
    else:
        document = Document(path, {"model": file.name})
    spec = validate(CaseFile, document, document.data)
    if not (spec.model or spec.engine or spec.command):
        if not (model := _file_in(folder, _MODEL_FILES)):
            hint = "Give `model`, `command` or `engine` in case.yaml."
            raise document.error([], "there is nothing to run", hint)
        spec = spec.model_copy(update={"model": [model.name]})
    if spec.reference not in REFERENCES and spec.reference.lower() in REFERENCES:
        spec = spec.model_copy(update={"reference": spec.reference.lower()})
    values = {key: os.environ.get(key) if value is None else value for key, value in spec.env.items()}
    variables = {key: value for key, value in values.items() if value is not None}
    requirements = read_requirements(folder / "requirements.txt") if spec.command else ()
    case = Case(
        name,
        path,
        folder,
        spec,
        document,
        variables=variables,
        requirements=requirements,
        imports=usual_imports(spec.command, folder),
    )
    _check_files(case)
    return replace(case, found=next(filter(None, map(find_inputs, case.data_folders)), []))


def with_data(case: Case, inputs: Sequence[str | os.PathLike[str]], shapes: Sequence[str]) -> Case:
    """With --inputs and --shapes in place of its own."""
    texts = [os.fspath(each) for each in inputs]
    if not (texts or shapes):
        return case
    if case.spec.command:
        raise InputError(f"{case.name} is a command, which takes no --inputs or --shapes", "Leave them out.")
    changes: dict[str, Any] = {}
    arguments = []
    if texts:
        changes["inputs"] = sets = [parse_inputs_option(text) for text in texts] if texts != [RANDOM] else []
        arguments += [word for each in sets or [RANDOM] for word in ("--inputs", inputs_argument(each))]
    if texts and case.spec.reference not in REFERENCES:
        # Stored outputs belong to the inputs that they came with.
        changes["reference"] = REFERENCES[0]
    if shapes:
        changes["shapes"] = [split_pairs("--shapes", text, "x:1x3x224x224,mask:1x224") for text in shapes]
        arguments += [word for text in shapes for word in ("--shapes", text)]
    given = validate(CaseFile, Document("the command line"), changes)
    data = {key: value for key, value in (case.document.data or {}).items() if fold(key) not in changes}
    lines = {key: line for key, line in case.document.lines.items() if key and key[0] not in changes}
    return replace(
        case,
        spec=case.spec.model_copy(update={key: getattr(given, key) for key in changes}),
        document=Document(case.document.path, data | changes, lines),
        found=() if texts else case.found,
        data_arguments=arguments,
    )


def _check_files(case: Case) -> None:
    spec = case.spec
    files = [("model", model) for model in spec.model]
    files += [(key, name) for key in ("engine", "calibration") if (name := getattr(spec, key))]
    files += [("options", name) for variant in case.variants() for name in variant.options.plugins]
    if spec.reference.lower().endswith(".npz"):
        files.append(("reference", spec.reference))
    elif spec.reference not in REFERENCES:
        hint = suggest(spec.reference, [*REFERENCES, "outputs.npz"])
        raise case.document.error(["reference"], f"'{spec.reference}' is not a reference", hint)
    files += [("inputs", name) for given in spec.inputs for name in files_of(given)]
    for key, name in files:
        if not (os.path.isfile(case.file(name)) or (name in spec.inputs and os.path.isdir(case.file(name)))):
            raise case.document.error([key], f"there is no file '{name}'", _near(case.file(name)))


def _read(path: Path) -> Document:
    # A run of bare models reads no YAML, and need not load its parser.
    from harness.formats.yaml_file import read_document

    return read_document(path)
