"""Small pieces of English that answers share."""

from collections.abc import Sequence

from harness.formats.runtimes import RUNTIMES

MAX_LISTED = 3
NAMES = {name: entry.title for name, entry in RUNTIMES.items()} | {
    "ngc": "NGC",
    "cuda": "CUDA",
    "cudnn": "cuDNN",
    "cublas": "cuBLAS",
    "python": "Python",
}


def name_of(key: str) -> str:
    return NAMES.get(key) or key.partition(".")[2] or key


def join_words(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def few(names: Sequence[str]) -> str:
    """The first few, and how many more. A last name is no longer than "1 more"."""
    hidden = len(names) - MAX_LISTED
    return join_words([*names[:MAX_LISTED], f"{hidden} more"] if hidden > 1 else names)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
