"""Pieces of the sentences that say what is wrong with a file."""

from collections.abc import Sequence

from scoring.errors import BadInput
from scoring.wording import joined

SHOWN = 5  # examples in one sentence


def quoted(text: str) -> str:
    """A user's text, short and printable."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:60])
    return f"“{shown}…”" if len(text) > 60 else f"“{shown}”"


def listed(items: Sequence[str], total: int = 0) -> str:
    """The first few items, and how many more of `total` there are."""
    shown = list(items[:SHOWN])
    if more := max(total, len(items)) - len(shown):
        shown.append(f"{more:,} more")
    return joined(shown)


def unreadable(problem: str) -> BadInput:
    """The error for a file that can't be parsed."""
    return BadInput(problem, causes=("unreadable file",))


def empty_file() -> BadInput:
    """The error for a file with nothing in it."""
    return BadInput("The file is empty.", causes=("empty file",))
