"""CSV and its relatives: the encoding, the separator, the header's place, and the cells."""

import csv
import io
import math
import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import groupby, islice

import charset_normalizer
import pyarrow as pa
import pyarrow.csv

from scoring.tables.cells import Cells, cells_of, holds
from scoring.tables.grid import (
    TOP_ROWS,
    Grid,
    Row,
    columns_of,
    find_header,
    is_blank,
    without_blank_rows,
)
from scoring.tables.limits import Limits
from scoring.tables.wording import empty_file, unreadable

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# A tie goes to the earlier one: decimal commas stand inside the cells of the first two.
SEPARATORS = "\t;,|"
TOP_BYTES = 2**20
# Larger texts are parsed piece by piece, so that too many rows are refused before all are read.
WHOLE_BYTES = 2**27
_PREAMBLE = re.compile(rb'(?:\xef\xbb\xbf|[\r\n])*+(?:"?sep=([\t -~])"?[,;\t]*[\r\n]+)?', re.I)
_FOOTER = re.compile(rb"(?<=[\r\n])(```|\x1a)\s*\Z")  # a code fence, or the end mark of DOS
_LINE = re.compile(rb"[^\r\n]*+(?:\r*+\n|\r)|[^\r\n]++")


def read_delimited(data: bytes, limits: Limits, names: Collection[str]) -> Grid:
    text = _as_utf8(data)
    if footer := _FOOTER.search(text, max(0, len(text) - 20)):
        text = text[: footer.start()]
    preamble = _PREAMBLE.match(text)
    start, declared = (preamble.end(), preamble[1]) if preamble else (0, None)
    lines = _top_lines(text, start, limits)
    separator = declared.decode() if declared else _find_separator(lines)
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        ends, rows = zip(*((reader.line_num, row) for row in reader), strict=True)
        if all(map(is_blank, rows)):
            raise empty_file()
        at = find_header(rows, names)
        header, under = rows[at], lines[ends[at] :]
        if separator == " " and header[0] == "#":  # as numpy starts a header
            header = header[1:]
        quotes_text = lines[ends[at] - 1].startswith('"')
        if quotes_text and _has_row_names(header, rows[at + 1 :], under):
            header = ["", *header]
        limits.check_shape(0, len(header))
        body = memoryview(text)[start + len("".join(lines[: ends[at]]).encode()) :]
        padded = separator == " " or f'{separator} "' in "".join(under)
        columns = None if padded else _regular_columns(body, separator, len(header), limits)
        if columns is None:
            columns = columns_of(_rows(body, separator), len(header), limits)
        if b'"' in text and any(holds(cells, b"\r\n") for cells in columns):
            # A quote that is never closed swallows the rows after it.
            deque(_rows(body, separator, strict=True), maxlen=0)
    except csv.Error as error:
        raise unreadable(
            "The rows can't be told apart. Look for a quotation mark (\") that is never closed, "
            f"or a cell longer than the limit of {csv.field_size_limit():,} characters."
        ) from error
    # R quotes all text, so its bare NA is no label.
    # The search for one letter is far quicker, and most bodies have none.
    bare_na = quotes_text and (text.find(b"N", len(text) - len(body)) < 0 or b'"NA"' not in text)
    return Grid(header, columns, separator, "missing" if bare_na else None)


def _as_utf8(data: bytes) -> bytes:
    # The first encoding that decodes it: the library's own ranking takes some UTF-8 for cp1252.
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    text = b"\0" if match is None else data if match.encoding == "utf_8" else match.output()
    if b"\0" in text:
        raise unreadable(
            "The file isn't a table that can be read. Save it as CSV (UTF-8), xlsx or Parquet."
        )
    return text


def _top_lines(text: bytes, start: int, limits: Limits) -> list[str]:
    found = islice(_LINE.finditer(text, start, start + TOP_BYTES), TOP_ROWS)
    lines = [line[0].decode() for line in found if line.end() < start + TOP_BYTES]
    if not lines and len(text) >= start + TOP_BYTES:
        raise unreadable("The file's first line is longer than the limit of 1 MB.")
    if not lines:
        raise empty_file()
    return lines


def _find_separator(lines: list[str]) -> str:
    """The one that gives the longest run of rows with the same number of fields."""
    top = "".join(lines)
    present = [separator for separator in SEPARATORS if separator in top]
    if len(present) > 1:
        return max(present, key=lambda separator: _longest_run(lines, separator))
    if present:
        return present[0]
    # Spaces, as R's write.table and numpy's savetxt leave them, but not a list of full names.
    ends_in_number = re.search(r' [-+]?[\d.]+(e[-+]?\d+)?\s*$|" "', lines[-1])
    return " " if ends_in_number and _longest_run(lines, " ") >= len(lines) - 2 else ","


def _longest_run(lines: list[str], separator: str) -> int:
    try:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        widths = [len(row) for row in rows if not is_blank(row)]
    except csv.Error:
        return 0
    return max((len(list(run)) for width, run in groupby(widths) if width > 1), default=0)


def _has_row_names(header: Row, rows: tuple[Row, ...], lines: list[str]) -> bool:
    """R's write.table starts each row with a quoted name that the header has no field for."""
    longer = all(len(row) == len(header) + 1 and row[-1] for row in rows)
    return bool(rows) and longer and all(re.match(r'"\d+"', line) for line in lines)


def _rows(body: memoryview, separator: str, *, strict: bool = False) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _regular_columns(
    body: memoryview, separator: str, width: int, limits: Limits
) -> list[Cells] | None:
    """The fast way, for rows that all have the header's number of fields."""
    names = [str(place) for place in range(width)]
    read = pyarrow.csv.read_csv if len(body) <= WHOLE_BYTES else pyarrow.csv.open_csv
    pieces, rows = [[cells_of([])] for _ in names], 0
    try:
        parsed = read(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=len(body) > 2**21),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
        for batch in parsed.to_batches() if isinstance(parsed, pa.Table) else parsed:
            columns = without_blank_rows(batch.columns)
            rows += len(columns[0])
            limits.check_shape(rows, width)
            for piece, cells in zip(pieces, columns, strict=True):
                piece.append(cells)
    except pa.ArrowInvalid:
        return None
    return [pa.concat_arrays(piece) for piece in pieces]
