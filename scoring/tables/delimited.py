"""CSV and its relatives: the separator, the quotes, the header's place, and the cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from statistics import mode

import clevercsv
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, open_csv, read_csv

from scoring.errors import BadInput, empty_file, unreadable
from scoring.files.limits import Limits
from scoring.tables.cells import Cells, cells_of, holds, matches
from scoring.tables.comments import (
    MAX_COMMENTS,
    QUOTED,
    table_lines,
    without_comments,
    without_later_comments,
)
from scoring.tables.grid import (
    SAMPLE,
    Grid,
    Options,
    Row,
    extent,
    find_header,
    gather,
    is_value,
    name_key,
)
from scoring.wording import count_of, quoted

# A tie goes to the earlier one: decimal commas stand inside the cells of the first two.
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
TOP_BYTES = 2**21
# Larger texts are parsed piece by piece, so that too many rows are refused before all are read.
WHOLE_BYTES = 2**27
_PREAMBLE = re.compile(rb'(?:\xef\xbb\xbf|[\r\n])*+(?:"?sep=([\t -~])"?[,;\t]*[\r\n]+)?', re.I)
_FOOTER = re.compile(rb"(?<=[\r\n])(```|\x1a)\s*\Z")  # a code fence, or the end mark of DOS
_LINE = re.compile(rb"[^\r\n]*+(?:\r*+\n|\r)|[^\r\n]++")
_CELL_OR_TAB = re.compile(rb"(?<!\S)(%b)|\t" % QUOTED)
_SPACED_VALUES = re.compile(r' [-+]?[\d.]+(e[-+]?\d+)?$|\d [-\d.]+ | ""')
_ALIGNED_NUMBERS = re.compile(r"(^|\s)[-\d.?]++( [-\d.?]++ |  +)[-\d.?]")


def read_delimited(text: bytes, options: Options) -> Grid:
    """The grid of delimited UTF-8 text, such as a CSV."""
    if footer := _FOOTER.search(text, max(0, len(text) - 20)):
        text = text[: footer.start()]
    preamble = next(_PREAMBLE.finditer(text))  # which may be empty
    above, text = preamble[0].count(b"\n"), text[preamble.end() :]
    declared = options.reading.separator or (preamble[1] or b"").decode()
    lines = _top_lines(text, options.top_rows + MAX_COMMENTS * text.startswith(b"#"))
    separator, quotes = declared or _find_separator(lines), True
    named = SEPARATORS.get(separator, separator)
    notes = [f"Columns are separated by {named}."] if separator != "," else []
    if not options.reading.keep_all_rows:
        text, cut, at_top = without_comments(text, lines, separator, options, above)
        above, notes = above + cut, notes + at_top
    doubled = _with_doubled_quotes(text, separator)
    if doubled is not text and not _bad_quote(doubled, separator):
        text = doubled
    elif separator == "\t" and b'"' in text and _bad_quote(text, separator):
        quotes = False
        notes.append("Quotation marks are kept as text, since they don't enclose whole cells.")
    if not options.reading.keep_all_rows:
        text, later = without_later_comments(text, lines, separator)
        notes += later
    if separator == " " and b"\t" in text:
        text = _CELL_OR_TAB.sub(lambda found: found[1] or b" ", text)
    try:
        grid = split_rows(text, separator, options, above, quotes=quotes)
    except csv.Error as error:
        raise _bad_rows(_bad_quote(text, separator)) from error
    if b'"' in text and (broken := [cells for cells in grid.columns if holds(cells, b"\r\n")]):
        if line := _bad_quote(text, separator):  # it has swallowed the rows after it
            raise _bad_rows(above + line)
        count = sum(int(matches(cells, "[\r\n]").sum()) for cells in broken)
        notes.append(f"Quotation marks join several lines in {count_of(count, 'cell')}.")
    grid.notes[:0] = notes
    return grid


def split_rows(
    text: bytes, separator: str, options: Options, above: int, *, quotes: bool = True
) -> Grid:
    """The grid of text whose separator is known. `above` empty rows came before it."""
    reader = _rows(lines := _top_lines(text, options.top_rows), separator, quotes)
    ends, rows = zip(*((reader.line_num, row) for row in reader), strict=True)  # type: ignore[attr-defined]
    at, notes = find_header(rows, options, above)
    header, under, start = rows[at], lines[ends[at] :], len("".join(lines[: ends[at]]).encode())
    below = rows[at + 1 : -1 if len(lines) == options.top_rows else None]  # it may be cut short
    if separator == " " and lines[ends[at] - 1].startswith("# "):  # as numpy starts a header
        header = header if extent(header) in map(extent, below[:1]) else header[1:]
    quotes_text = lines[ends[at] - 1].startswith('"')
    is_quoted = quotes_text and "".join(under[:1]).startswith('"')
    # Without R's quotes, a field too many may be the rest of a number, or another prediction.
    named = not options.names or any(name_key(name) in options.names for name in header)
    may_be_bare = separator != "," and options.bare_row_names and named
    if (is_quoted or may_be_bare) and _has_row_names(header, below, is_quoted):
        header = ["", *header]
        notes.append("The header has one name too few, so each row starts with its name, as in R.")
    body, width, grid = memoryview(text)[start:], len(header), None
    if separator != " " and f'{separator} "' not in "".join(under):  # Arrow skips no spaces
        with suppress(pa.ArrowInvalid):
            has_quotes = quotes and text.find(b'"', start) >= 0
            grid = gather(header, _even_rows(body, separator, has_quotes, width), options)
    if grid is None:
        uneven = _uneven_rows(_rows(_lines(body), separator, quotes), width, options.limits)
        grid = gather(header, uneven, options)
    grid.header_row, grid.separator, grid.notes = above + at + 1, separator, notes + grid.notes
    # The search for one letter is far quicker, and most bodies have none.
    grid.quotes_text = quotes_text and (text.find(b"N", start) < 0 or b'"NA"' not in text)
    return grid


def _top_lines(text: bytes, count: int) -> list[str]:
    found = islice(_LINE.finditer(text, 0, TOP_BYTES), count)
    lines = [line[0].decode() for line in found if line.end() < TOP_BYTES]
    if not lines:
        too_long = unreadable("The file's first line is longer than the limit of 2 MB.")
        raise too_long if text else empty_file()
    return lines


def _find_separator(lines: list[str]) -> str:
    """The one that gives every row the same fields or, failing that, CleverCSV's choice."""
    top = "".join(table_lines(lines)[:SAMPLE]).encode()
    lines = _top_lines(_with_doubled_quotes(top, "".join(SEPARATORS)), SAMPLE)

    def odd_rows(separator: str, lines: list[str] = lines) -> int:
        spaced = (line.replace("\t", " ").strip() for line in lines)
        with suppress(csv.Error):
            rows = _rows(spaced if separator == " " else lines, separator)
            if (usual := mode(widths := [len(row) for row in rows if row] or [0])) > 1:
                return len(widths) - widths.count(usual)
        return len(lines)

    # Spaces, as write.table and savetxt leave them, but not a list of full names.
    last = re.sub(r'"[^"]*"', '""', next(filter(None, map(str.strip, reversed(lines))), ""))
    by_spaces = (_ALIGNED_NUMBERS if "\t" in last else _SPACED_VALUES).search(last)
    body = lines[20:] if len(lines) > 40 else lines  # a description may come first
    if by_spaces and not re.search("[,;|]", last) and odd_rows(" ", body) <= min(2, len(body) // 2):
        # Where only the tabs fit every row, the spaces stand inside cells, as in lists.
        in_cells = not odd_rows("\t") and odd_rows(" ")
        is_note = "\t" not in last and odd_rows("\t") <= min(2, len(lines) // 3)
        return "\t" if in_cells or is_note else " "
    if re.match(r'"[^"]*" "', lines[0]):  # write.table again, whose text may have line breaks
        unquoted = re.sub(r'"[^"]*"?', "", "".join(lines))
        if not re.search("[\t,;|]", unquoted):
            return " "
    present = [separator for separator in "\t;,|" if any(separator in line for line in lines)]
    fewest = min(present, key=odd_rows) if len(present) > 1 else "".join(present) or ","
    fits_most = 5 * odd_rows(fewest) < len(lines)
    if not fits_most and fewest not in re.sub(r'"[^"]*"', "", lines[0]) and not odd_rows(" "):
        rows = list(filter(None, _rows(map(str.strip, lines[1:]), " ")))
        if any(all(map(is_value, cells)) for cells in zip(*rows, strict=False)):
            return " "  # words too, beside a column of numbers
    if len(present) < 2 or fits_most:
        return fewest
    sample = "".join(line[:200].rstrip() + "\n" for line in lines)
    dialect = clevercsv.Sniffer().sniff(sample, present)
    return (dialect and dialect.delimiter) or fewest


def _has_row_names(header: Row, rows: tuple[Row, ...], is_quoted: bool) -> bool:
    """R's write.table starts each row with a name that the header has no field for."""
    if {len(row) for row in rows if row} != {len(header) + 1}:
        return False
    # A last field that only some rows fill may be a remark beside the table.
    filled = (any if is_quoted else all)(row[-1].strip() for row in rows if row)
    return filled and len(names := [row[0] for row in rows if row]) == len(set(names))


def _lines(text: bytes | memoryview) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")


def _rows(lines: Iterable[str], separator: str, quotes: bool = True) -> Iterator[list[str]]:
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)  # type: ignore[arg-type]


def _with_doubled_quotes(text: bytes, separators: str) -> bytes:
    """Undoes write.table's backslash before quotation marks, unless it is the end of a cell."""
    if b"\\" not in text or b'\\"' not in text:  # the search for one letter is far quicker
        return text
    inside = rb"[^%b\r\n]" % re.escape(separators.encode())
    enclosed = re.compile(rb"(?<!%b)%b(?!%b)" % (inside, QUOTED, inside))
    doubled = text.replace(b'\\"', b'""')
    return min(text, doubled, key=lambda version: enclosed.sub(b"", version).count(b'"'))


def _bad_quote(text: bytes, separator: str) -> int:
    """The line that starts the first row whose quotation marks don't enclose a cell, or 0."""
    lines = (re.sub(r'" +(?=[\t\r\n])', '"', line) for line in _lines(text))
    reader, end = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 0
    try:
        for _ in reader:
            end = reader.line_num
    except csv.Error:
        return end + 1
    return 0


def _bad_rows(line: int) -> Exception:
    return unreadable(
        f"The rows can't be told apart from line {max(line, 1):,} on. Look for a quotation mark "
        f'(") that is never closed, or a cell longer than {csv.field_size_limit():,} characters.'
    )


def _even_rows(body: memoryview, separator: str, quotes: bool, width: int) -> Iterator[list[Cells]]:
    """The fast way. Raises ArrowInvalid unless all rows have the header's number of fields."""
    names, block = [str(place) for place in range(width)], max(2**20, 2_000 * width)
    read = read_csv if len(body) <= WHOLE_BYTES else open_csv
    parsed = read(
        pa.BufferReader(body),
        ReadOptions(column_names=names, use_threads=len(body) > 2**21, block_size=block),
        # Allowing for line breaks in cells costs a second pass, and only quotes can hold them.
        ParseOptions(delimiter=separator, quote_char=quotes and '"', newlines_in_values=quotes),
        ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    for batch in parsed.to_batches() if isinstance(parsed, pa.Table) else parsed:
        yield batch.columns


def _uneven_rows(rows: Iterable[Row], width: int, limits: Limits) -> Iterator[list[Cells]]:
    """Rows of any length as `width` columns: short rows are padded, and long ones refused."""
    numbered = enumerate(rows, 1)
    while batch := list(islice(numbered, 100 + 200_000 // width)):
        limits.check_shape((batch[-1][0] - 2**20) // 2, width)  # empty rows take time too
        for number, row in batch:
            if len(row) > width and extent(row) > width:
                raise BadInput(
                    f"Row {number:,} has {extent(row):,} fields, but the header has {width:,}: "
                    f"{quoted(' | '.join(row[:30]))}. If your numbers have decimal commas, save "
                    "them with decimal points, or with semicolons between the columns. Text that "
                    "holds the separator needs quotes around it.",
                    causes=("more fields than the header",),
                )
        columns = zip_longest([""] * width, *(row for _, row in batch if row), fillvalue="")
        yield [cells_of(texts[1:]) for texts in islice(columns, width)]
