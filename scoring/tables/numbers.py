"""Numbers as people write them: decimal commas, thousands marks, currency, one-element lists."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Bools, Floats, Values
from scoring.errors import BadInput
from scoring.tables.cells import GLANCE, Cells, holds, matches, trimmed
from scoring.wording import quoted

DecimalMark = Literal[".", ","]

TWO_THREADS_FROM = 100_000  # cells
_FLOAT = pa.float64()
# A number under each decimal mark. The other mark may group its thousands.
_WRITTEN = {
    ".": r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[1-9]\d{0,2}(,\d{3})+(\.\d*)?|inf(inity)?)$",
    ",": r"(?i)^[-+]?((\d+,?\d*|,\d+)(e[-+]?\d+)?|[1-9]\d{0,2}(\.\d{3})+(,\d*)?|inf(inity)?)$",
}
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
    cells: Cells, separator: str = "", *, percents: bool = False, mark: DecimalMark | None = None
) -> Floats:
    """The cells as numbers, or NaN. `mark` is the decimal mark, if the cells don't show it."""
    plain = plain_numbers(cells)
    if plain is None and not holds(cells, b".") and decimal_mark(cells[:GLANCE]) == ",":
        plain, mark = plain_numbers(pc.replace_substring(cells, ",", ".")), ","
    by_default = mark == "." or (not mark and separator != ";")
    if plain is not None and (by_default or decimal_mark(cells[:GLANCE])):
        return plain
    cells, scale = _tidied(cells), np.ones(len(cells))
    if percents and holds(cells, b"%"):
        scale[matches(cells, "%$")] = 100
        cells = pc.replace_substring_regex(cells, r"\pZ?%$", "")
    mark = decimal_mark(cells) or mark or decimal_mark(cells, separator, insist=True)
    cells = pc.if_else(matches(cells, _WRITTEN[mark or "."]), cells, "nan")
    cells = pc.replace_substring(cells, "." if mark == "," else ",", "")
    return np.asarray(np.asarray(pc.replace_substring(cells, ",", ".").cast(_FLOAT)) / scale)


def looks_numeric(cells: Cells) -> Bools:
    """Whether each cell could be a number, under either decimal mark."""
    return matches(_tidied(cells), r"(?i)^[-+]?([\d.,]*\d[\d.,]*(e[-+]?\d+)?\pZ?%?|inf|infinity)$")


def decimal_mark(
    cells: Cells, separator: str | None = None, *, insist: bool = False
) -> DecimalMark | None:
    """The mark that most cells prove: 1,5 and 1.234,5 do, and 1,234 does not.

    Given the file's separator, a thousands mark counts too: beside 17, 4,500 can't mean 4.5.
    With `insist`, cells that could be read both ways raise BadInput.
    """
    cells = _tidied(cells)
    by_points, by_commas = (matches(cells, pattern) for pattern in _WRITTEN.values())
    if (by_points != by_commas).any():
        return "." if by_points.sum() >= by_commas.sum() else ","
    unclear = cells.filter(by_points & matches(cells, "[.,]"))
    comma, point = holds(unclear, b","), holds(unclear, b".")
    if separator is None or not (comma or (point and separator == ";")):
        return None
    short = matches(cells, r"^[-+]?\d{1,3}$").any()
    if comma != point and short and matches(unclear, "0$").any():
        return "." if comma else ","
    if not insist or not (comma or short):
        return None
    if not point and separator == ";":
        return ","
    text = unclear[0].as_py()
    both = f"{text.replace(',', '').replace('.', '')} or {text.replace(',', '.')}"
    raise BadInput(f"{quoted(text)} could mean {both}.", causes=("ambiguous numbers",))


def _tidied(cells: Cells) -> Cells:
    """The cells without what stands around or in numbers, but for points, commas and percents."""
    cells = trimmed(cells)
    if holds(cells, b"\xef"):  # full-width digits
        cells = pc.utf8_normalize(cells, "NFKC")
    for letters, pattern, replacement in _TIDYINGS:
        if holds(cells, letters):
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells
