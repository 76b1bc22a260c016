"""What is kept of a job's output when there is too much of it."""

import collections
import re
from typing import Deque, Set

from .events import MARK

LOG_LIMIT = 8 << 20
_SHARE = 512 << 10
_LONGEST_LINE, _BEFORE, _AFTER, _MOST_FORMS = 4000, 20, 40, 100000
_NUMERALS = b"0123456789abcdef"
_STAGE = f"{MARK} stage ".encode()
_CHATTER = re.compile(rb"\[(?:V|I|W|VERBOSE|INFO|WARNING)[\]:]|\b(?:VERBOSE|DEBUG|INFO)\b")
# A script may pass a tool's errors on as its own information, and the innermost level counts.
_PASSED_ON = re.compile(rb"\[[EF][\]:]|\[ERROR\]")
# Each has its own share of the room, so that a flood of one sort cannot crowd out another.
_SORTS = [
    re.compile(rb"\[[EF][\]:]|\bERROR\b|\bFATAL\b|Error Code|(?:Error|Exception):|^Traceback |what\(\)"),
    re.compile(rb"(?i)error|fail|fatal|assert|exception|fault|abort|invalid|unsupported|_STATUS_|out of mem"),
]


class BoundedText:
    """Keeps the start and the end of a stream."""

    def __init__(self, limit: int = LOG_LIMIT) -> None:
        self._half = limit // 2
        self._head = bytearray()
        self._tail = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        room = 0 if self._tail else self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        if len(self._tail) > self._half:
            self._shorten(len(self._tail) - self._half)

    def _shorten(self, excess: int) -> None:
        del self._tail[:excess]
        self._dropped += excess

    def _gap(self) -> bytes:
        return f"\n{MARK} {self._dropped:,} bytes left out\n".encode() if self._dropped else b""

    def last_line(self) -> str:
        """Empty until its newline has come."""
        text = self._tail or self._head
        start = text.rfind(b"\n", 0, -1) + 1
        return text[start:].decode("utf-8", "replace") if text.endswith(b"\n") else ""

    def __str__(self) -> str:
        return (self._head + self._gap() + self._tail).decode("utf-8", "replace")


class BoundedLog(BoundedText):
    """Of the middle it also keeps each line that is the first of its form. The host says what they mean."""

    def __init__(self, limit: int = LOG_LIMIT) -> None:
        super().__init__(limit)
        self._forms: Set[bytes] = set()
        self._recent: Deque[bytes] = collections.deque(maxlen=_BEFORE)
        self._used = [0] * (len(_SORTS) + 2)
        self._following = self._sort = 0

    def _shorten(self, excess: int) -> None:
        """Whole lines leave the tail, so that no error is cut in two."""
        end = self._tail.find(b"\n", excess, excess + _LONGEST_LINE) + 1 or excess
        lines = bytes(self._tail[:end]).splitlines(True)
        del self._tail[:end]
        if not (self._forms or self._head.endswith(b"\n")):
            self._head += lines.pop(0)
        for line in lines:
            self._sift(line)

    def _sift(self, line: bytes) -> None:
        if line.startswith(_STAGE) or len(self._forms) > _MOST_FORMS:
            self._forms.clear()
        form = line[:_LONGEST_LINE].translate(None, _NUMERALS) if len(line) < _LONGEST_LINE else b""
        is_new = form not in self._forms or not form
        self._forms.add(form)
        if is_new and self._keep_new(line):
            return
        if self._following and self._keep(line[:_LONGEST_LINE], self._sort):
            # A traceback ends after its last indented line, however deep it is.
            self._following = max(self._following - 1, int(line.startswith(b" ")))
            return
        self._recent.append(line)
        self._dropped += len(line)

    def _keep_new(self, line: bytes) -> bool:
        if line.startswith(MARK.encode()):
            return self._keep(line[:_LONGEST_LINE], -1)
        for sort, pattern in enumerate(_SORTS):
            found = self._used[sort] < _SHARE and pattern.search(line)
            if found and (_PASSED_ON.search(line) or not _CHATTER.search(line, 0, found.start())):
                before = [each for each in self._recent if len(each) < _LONGEST_LINE]
                self._dropped -= sum(map(len, before))
                self._sort, self._following = sort, _AFTER
                start = max(found.start() - _LONGEST_LINE // 2, 0)
                return self._keep(b"".join(before) + line[start : start + _LONGEST_LINE], sort)
        return not (self._following or _CHATTER.search(line, 0, 200)) and self._keep(line[:_LONGEST_LINE], -2)

    def _keep(self, lines: bytes, sort: int) -> bool:
        if self._used[sort] >= _SHARE:
            self._following = 0 if sort == self._sort else self._following
            return False
        kept = self._gap()[1:] + lines + (b"" if lines.endswith(b"\n") else b"\n")
        self._head += kept
        self._used[sort] += len(kept)
        self._dropped = 0
        self._recent.clear()
        return True
