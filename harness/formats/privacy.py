"""Keeps home folders, user names and cache paths out of what may be shared."""

import contextlib
import os
import pwd
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

T = TypeVar("T")

# A shell expands the first two, so the commands in a report still run for their author.
HOME, USER, CACHE = "~", "$USER", "$CACHE"
_SOMEONE = "USER"

_NAME = r"[^\s/\\:;,'\"`<>|()\[\]{}=$*]+"
# A path also starts after a compiler's flag, an escaped line break and a colour code.
_START = r"(?:(?<![\w.~-])|(?<=-[A-Z])|(?<=\\[nt])|(?<=\dm))"
_END = r"(?![\w-]|\.\w)"
_ANY_CACHE = re.compile(
    r"(?<![\w.~/-])~?(?:/[^\s/:;,'\"]{1,255}){0,40}/trt-harness"
    r"(?=/(?:venvs|models|files|pythons|index|uv|scratch)\b)"
)
_ANY_HOME = re.compile(rf"(/home/|/Users/|:\\+Users\\+)({_NAME})")
# These name a role and not a person, and logs are full of them.
_ROLES = """root admin user users ubuntu debian nvidia jetson docker runner nobody guest test tests build
    builder app data home work workspace tmp cache python model models onnx cuda tensorrt harness"""
# As words, these are more likely a log's own than someone's name.
_WORDS = "mark grant page pass error gather slice shape input output batch graph node info main conv"
# Codes and versions, which hold no path, and which a name such as `ran` would spoil.
_CODE_FIELDS = """id known not_compared unfinished case_digest digest place log versions resolved built_with
    runtime isolation gpu driver signal started finished search axis metric state sort reason
    change ground old_cell new_cell unit unsteady runs_checked"""
_CODES = frozenset(_CODE_FIELDS.split())


class Mask:
    """Hides this machine's, and what looks like another's. Hiding twice changes nothing more."""

    def __init__(self, other_users: Iterable[str] = ()) -> None:
        from_system, homes = [os.environ.get(name, "") for name in ("USER", "LOGNAME")], [Path.home()]
        with contextlib.suppress(KeyError):
            account = pwd.getpwuid(os.getuid())
            from_system.append(account.pw_name)
            homes.append(Path(account.pw_dir))
        self._users = {*from_system, *other_users} - {"", _SOMEONE, *_ROLES.split()}
        self._users |= users_in(str(homes[0])) - set(_ROLES.split())
        cache = os.environ.get("HARNESS_CACHE") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
        caches = [Path(cache, "trt-harness"), *map(Path, filter(None, [os.environ.get("UV_CACHE_DIR")]))]
        marks = dict.fromkeys(_spellings([*homes, Path("/root")]), HOME)
        marks |= dict.fromkeys(_spellings(caches), CACHE)
        self._folders = [
            (folder, re.compile(f"{_START}{re.escape(folder)}{_END}"), marks[folder])
            for folder in sorted(marks, key=len, reverse=True)
        ]

    def text(self, text: str) -> str:
        if "/" in text:
            for folder, pattern, mark in self._folders:
                text = pattern.sub(mark, text) if folder in text else text
            text = _ANY_CACHE.sub(CACHE, text) if "/trt-harness/" in text else text
        if "/home/" in text or "Users" in text:
            text = _ANY_HOME.sub(lambda found: found[1] + _owner(found), text)
        for user in sorted(self._users, key=len, reverse=True):
            text = _without_user(text, user) if user in text else text
        return text

    def record(self, value: T) -> T:
        """A record, list or mapping with all its text hidden. What has nothing to hide is not copied."""
        hidden: Any = value
        if type(value) is str:
            hidden = self.text(hidden)
        elif isinstance(value, dict):
            hidden = {self.record(key): self.record(each) for key, each in value.items()}
        elif isinstance(value, list | tuple) and value and not isinstance(value[0], int | float):
            hidden = type(value)(map(self.record, value))
        elif isinstance(value, BaseModel):
            fields = ((name, old) for name, old in vars(value).items() if old and name not in _CODES)
            changed = {name: new for name, old in fields if (new := self.record(old)) is not old}
            return value.model_copy(update=changed) if changed else value
        return value if hidden == value else hidden


def users_in(text: str) -> set[str]:
    """The owners of the home folders that the text names."""
    return {found[2] for found in _ANY_HOME.finditer(text) if _owner(found) != found[2]}


def _spellings(folders: Iterable[Path]) -> set[str]:
    whole = [Path(os.path.expanduser(folder)).absolute() for folder in folders]
    return {text for folder in whole for text in (str(folder), os.path.realpath(folder))} - {"/"}


def _owner(found: re.Match[str]) -> str:
    """A folder such as /home/models is nobody's home."""
    is_shared = found[2] in _ROLES.split() and os.path.isdir(found[0])
    is_shared = is_shared and found[0] not in {account.pw_dir for account in pwd.getpwall()}
    return found[2] if is_shared else _SOMEONE


def _without_user(text: str, user: str) -> str:
    def hide(found: re.Match[str]) -> str:
        before, after = text[max(0, found.start() - 200) : found.start()], text[found.end() :][:1]
        is_plain_word = len(user) < 4 or user in _WORDS.split()
        is_in_path = re.search(r"(?:^|[\s='\"(:])~?/(?:[^\s/]+/)+(?:[^\s/]*-of-)?$", before)
        is_labelled = after == "@" or re.search(r"(?i)(?:user(?:name)?\W{1,3}|logname=|id=\d+\()$", before)
        if is_plain_word and not (is_in_path or is_labelled):
            return user
        return "${USER}" if after == "_" else USER

    return re.sub(rf"(?<![^\W_]){re.escape(user)}(?![^\W_])", hide, text)
