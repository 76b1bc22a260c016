"""Keeps credentials out of logs, the store and the report."""

import functools
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from harness.formats.files import data_of

_MASK = "****"
_FORMS = data_of(__file__)
_SECRET_NAME, _SETTING = re.compile(_FORMS["name"]), re.compile(_FORMS["setting"])
_ORDINARY, _REVISION = re.compile(_FORMS["ordinary"]), re.compile(_FORMS["revision"])
_IN_TEXT = list(map(re.compile, _FORMS["in_text"].values()))
_USER_INFO = re.compile(_FORMS["in_text"]["user_info"])
_OPTION = re.compile(r"(?<![\w-])(?:--?([\w.-]+)[= ]|([\w.-]+)=)(?=(?!-)('[^']+'|\"[^\"]+\"|[^\s;&|]+))")
# As in JSON and in connection strings.
_FIELD = re.compile(r"(?<![\w.-])([\w.-]+)['\"]? *[:=] *['\"]?([^\s'\",;&{}]+)")
_LOGIN = re.compile(r"(?:^|\s)(?:-u|--user)[= ]['\"]?[^\s:]+:([^\s'\"]+)")
_BUILD_ARGUMENT = re.compile(r"(?i)\bargs\.([\w.-]+)=((?:(?!,\s*[a-z][\w.-]*\s*=).)+)", re.DOTALL)
_HIDDEN = re.compile(r"\*{4}[0-9a-f]{4}")


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def looks_secret(value: str) -> bool:
    return any(pattern.search(value) for pattern in _IN_TEXT)


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Masks these values, those of this process's own credentials, and whatever is written like one."""
    if not text:
        return text
    known = {*secrets, *_own_secrets(*os.environ.items())}
    spellings = {form for secret in known for form in _spellings(secret)}
    for secret in sorted(spellings, key=len, reverse=True):
        if len(secret) >= 6:
            text = _without_start(text.replace(secret, _MASK), secret)
            text = _without_start(text[::-1], secret[::-1])[::-1] if secret[-6:] in text else text
        elif secret in text:
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", _MASK, text)
    for pattern in _IN_TEXT:
        text = pattern.sub(_without_group, text)
    return text


def secrets_in_command(arguments: list[str]) -> set[str]:
    """The values of options such as --token, also within a shell's script."""
    line = " ".join(arguments)
    found = {value.strip("'\"") for a, b, value in _OPTION.findall(line) if is_secret_name(a or b)}
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, _, value = argument.partition("=")
        # A token may start with a dash, but is longer than a short option.
        is_option = re.fullmatch(r"--.*|-.{0,7}", following)
        if re.fullmatch(r"--?[\w.-]+", name) and is_secret_name(name) and (value or not is_option):
            found.add(value or following)
    return found | {secret for pattern in (*_IN_TEXT, _LOGIN) for secret in pattern.findall(line)}


def is_secret_argument(name: str, value: str) -> bool:
    """A build argument is shown only if both its name and its value look like those of a setting."""
    if _SETTING.fullmatch(value) or is_hidden(value):
        return False
    if is_secret_name(name) or looks_secret(value):
        return True
    words = re.sub(r"\b[0-9a-f]{7,64}\b", "", value) if _REVISION.search(name) else value
    return not all(map(_ORDINARY.fullmatch, re.split(r"[\W_]+", words)))


def secret_arguments(arguments: dict[str, str]) -> set[str]:
    return {value for name, value in arguments.items() if is_secret_argument(name, value)}


@functools.cache
def shown_argument(name: str, value: str) -> str:
    """A secret's mark tells two environments apart, and is too short and too slow to give the value back."""
    if not is_secret_argument(name, value):
        return value
    return _MASK + hashlib.scrypt(os.fsencode(value), salt=name.encode(), n=1 << 14, r=8, p=1).hex()[:4]


def is_hidden(value: str) -> bool:
    return bool(_HIDDEN.fullmatch(value))


def hide_arguments(word: str) -> str:
    """One word of a command line, with its `args.NAME=VALUE` as a report shows them."""
    return _BUILD_ARGUMENT.sub(lambda found: f"args.{found[1]}={shown_argument(found[1], found[2])}", word)


def _without_start(text: str, secret: str) -> str:
    """A long line is shortened before it is masked, and the cut may go through a secret."""
    start = secret[:6]
    if start not in text:
        return text
    pattern = rf"(?m){re.escape(start)}.{{0,{len(secret)}}}?(?= ?(?:…|\[?\.\.\.)|$)"
    return re.sub(pattern, lambda found: _MASK if secret.startswith(found[0]) else found[0], text)


def _without_group(found: re.Match[str]) -> str:
    return found.string[found.start() : found.start(1)] + _MASK + found.string[found.end(1) : found.end()]


def _spellings(secret: str) -> Iterator[str]:
    """As a program may print it: escaped, in a URL, a line at a time, or only the password in it."""
    parts = {secret, *(line.strip() for line in secret.splitlines() if len(line) > 15), *_passwords(secret)}
    parts |= {value for name, value in _FIELD.findall(secret) if is_secret_name(name)}
    for part in parts:
        if not (_SETTING.fullmatch(part) or (part.startswith("/") and os.path.exists(part))):
            yield from (part, repr(part)[1:-1], json.dumps(part)[1:-1], quote(os.fsencode(part), safe=""))


def _passwords(text: str) -> set[str]:
    passwords = {user_info.rpartition(":")[2] for user_info in _USER_INFO.findall(text)}
    return {each for each in {*passwords, *map(unquote, passwords)} if len(each) >= 6}


@functools.lru_cache(maxsize=1)
def _own_secrets(*variables: tuple[str, str]) -> set[str]:
    """No case is given these, but one may find them in a file. A plain word is more likely a log's own."""
    found = set()
    for name, value in variables:
        if is_secret_name(name) and len(value) >= 6 and not re.fullmatch(r"[A-Za-z]{1,12}", value):
            found.add(value)
        found |= _passwords(value)
    return found
