"""Numbers as people write them: decimal commas, thousands marks, currency, one-element lists."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Bools, Floats, Values
from scoring.errors import BadInput
from scoring.tables.cells import GLANCE, Cells, holds, matches, trimmed
from scoring.tables.wording import quoted

Mark = Literal[".", ","]

TWO_THREADS_FROM = 100_000  # cells
_FLOAT = pa.float64()
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_GROUPED = {
    ",": r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$",
    ".": r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$",
}
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
# Letters that call for a tidying, what it looks for, and what it leaves.
_TIDYINGS = (
    (b"(", r"^(?:np\.(?:float|int)\d+|array|tensor|c)\(([^()]*?)(?:, dtype=[\w.]+)?\)$", r"\1"),
    (b"[", r"^\[+\s*([^\[\], ]*)\s*\]+$", r"\1"),
    (b"\xe2", "^[−–]([\\d.,$€£])", r"-\1"),
    (b"$\xe2\xc2", r"^([-+]?)[$€£¥]\pZ?|\pZ?[$€£¥]$", r"\1"),
    (b" '\xe2\xc2", r"^([-+]?\d{1,3})[\pZ'’](\d{3})(?:[\pZ'’](\d{3}))?([.,]\d*)?$", r"\1\2\3\4"),
)


def plain_numbers(cells: Cells, kind: pa.DataType = _FLOAT) -> Values | None:
    """The cells as numbers, if each is one just as a program would write it."""
    try:
        cells[:GLANCE].cast(kind)  # a cast that fails is slow, so let it fail on a few
        if len(cells) < TWO_THREADS_FROM:
            return np.asarray(cells.cast(kind))
        with ThreadPoolExecutor(2) as pool:
            halves = cells[: len(cells) // 2], cells[len(cells) // 2 :]
            return np.concatenate(list(pool.map(lambda half: half.cast(kind), halves)))
    except pa.ArrowInvalid:
        return None


def read_numbers(
    cells: Cells, separator: str = "", *, percents: bool = False, mark: Mark | None = None
) -> Floats:
    """The cells as numbers, or NaN. `mark` is the decimal mark, if the cells don't show it."""
    plain = plain_numbers(cells)
    if plain is not None:
        if (mark or ("," if separator == ";" else ".")) == "." or shown_mark(cells[:GLANCE]):
            return plain
    elif shown_mark(cells[:GLANCE]) == "," and not holds(cells, b"."):
        plain = plain_numbers(pc.replace_substring(cells, ",", "."))
        if plain is not None:
            return plain
    cells = tidied(cells)
    scale = np.where(matches(cells, "%$"), 100.0, 1.0) if percents and holds(cells, b"%") else None
    if scale is not None:
        cells = pc.replace_substring_regex(cells, r"\pZ?%$", "")
    mark = shown_mark(cells) or mark or _likely_mark(cells, separator)
    thousands = "," if mark == "." else "."
    readable = np.ones(len(cells), np.bool_)
    if holds(cells, thousands.encode()):
        readable = matches(cells, _GROUPED[thousands]) | ~matches(cells, f"[{thousands}]")
        cells = pc.replace_substring(cells, thousands, "")
    cells = pc.replace_substring(cells, ",", ".")
    readable &= matches(cells, _NUMBER)
    values = np.full(len(cells), np.nan)
    values[readable] = cells.filter(readable).cast(_FLOAT)
    return values if scale is None else values / scale


def looks_numeric(cells: Cells) -> Bools:
    """Whether each cell could be a number, under either decimal mark."""
    return matches(tidied(cells), r"(?i)^[-+]?([\d.,]*\d[\d.,]*(e[-+]?\d+)?\pZ?%?|inf|infinity)$")


def shown_mark(cells: Cells) -> Mark | None:
    """The decimal mark that most cells prove: 1,5 and 1.234,5 do, and 1,234 does not."""
    proof = ~matches(cells, _EITHER_WAY)
    points = matches(cells, rf"^[-+]?\d*\.\d*([eE][-+]?\d+)?$|{_GROUPED[',']}") & proof
    commas = matches(cells, rf"^[-+]?\d*,\d+([eE][-+]?\d+)?$|{_GROUPED['.']}") & proof
    if not (points.any() or commas.any()):
        return None
    return "." if points.sum() >= commas.sum() else ","


def grouping_mark(cells: Cells, separator: str) -> Mark | None:
    """The decimal mark, where a thousands mark shows it: beside 17, 4,500 can't mean 4.5."""
    unclear = cells.filter(matches(cells, _EITHER_WAY))
    commas, points = holds(unclear, b","), holds(unclear, b".")
    if commas == points or (points and separator != ";") or not matches(unclear, "0$").any():
        return None
    return ("." if commas else ",") if matches(cells, r"^[-+]?\d{1,3}$").any() else None


def tidied(cells: Cells) -> Cells:
    """The cells without what stands around or in numbers, but for points, commas and percents."""
    cells = trimmed(cells)
    if holds(cells, b"\xef"):  # full-width digits
        cells = pc.utf8_normalize(cells, "NFKC")
    for letters, pattern, replacement in _TIDYINGS:
        if holds(cells, letters):
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _likely_mark(cells: Cells, separator: str) -> Mark:
    """For a column whose only marks are like the one in 1,234 or 1.234."""
    if mark := grouping_mark(cells, separator):
        return mark
    unclear = cells.filter(matches(cells, _EITHER_WAY))
    commas, points = holds(unclear, b","), holds(unclear, b".")
    if not commas and not (points and separator == ";" and matches(cells, r"^-?\d{1,3}$").any()):
        return "."
    if commas and not points and separator == ";":
        return ","
    example = unclear[0].as_py()
    raise BadInput(
        f"{quoted(example)} could mean {example.replace(',', '').replace('.', '')} or "
        f"{example.replace(',', '.')}.",
        causes=("ambiguous numbers",),
    )
