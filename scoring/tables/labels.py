"""How class labels are spelled and ordered."""

import math
import re
from collections.abc import Iterable
from unicodedata import normalize

_TRUTHS = {"true": "1", "false": "0"}


def number_label(number: float) -> str:
    """A number as a label, with no ".0" at its end."""
    return repr(number + 0.0).removesuffix(".0")


def as_number(label: str) -> float | None:
    """The finite number that a label spells, or None."""
    if not re.fullmatch(r"[-+]?([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", label):
        return None
    number = float(label.replace(",", "."))
    return number if math.isfinite(number) else None


def label_key(label: str) -> str:
    """A key that all spellings of a label share: 1, 1.0, [1] and TRUE, or Yes and 'yes'."""
    bare = normalize("NFC", label).strip().strip("[]'\" ").casefold()
    number = as_number(bare)
    return _TRUTHS.get(bare, bare) if number is None else number_label(number)


def in_natural_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Sort labels: numbers by size, then words by alphabet, with class2 before class10."""

    def place(label: str) -> tuple[float, list[str], str]:
        number = as_number(label)
        pieces = re.split(r"([0-9]+)", label.casefold())
        padded = [piece.zfill(30) if odd % 2 else piece for odd, piece in enumerate(pieces)]
        return math.inf if number is None else number, padded, label

    return tuple(sorted(labels, key=place))
