"""Lines that start with #. Most are comments, but numpy's header and ids such as #12 do so too."""

import csv
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import compress, zip_longest
from statistics import mode

from scoring.errors import unreadable
from scoring.tables.cells import cells_of
from scoring.tables.grid import (
    GAP,
    PERIOD,
    SAMPLE,
    Grid,
    Options,
    Row,
    extent,
    is_value,
    lacks_header,
    name_key,
    values_are_names,
)
from scoring.wording import count_of, quoted

MAX_COMMENTS = 1_000  # lines above a table
QUOTED = rb'"(?:[^"]++|"")*+"'
_COMMENT = re.compile(r"#(?!\d)|\s*$")
_REMARK = re.compile(r"#([ #]|\s*$)")  # unlike #ff0000, never the start of a row
_LATER_REMARK = re.compile(rb"#(?<=[\r\n]#)(?: [^\r\n]*+)?+(?![^\r\n])")
_QUOTED_CELL = re.compile(r'(?<![\w ])"[^"]*"')


def under_comments(lines: list[str]) -> int:
    """The first line that is surely no comment, and not empty. 0 if there is none."""
    return next((at for at, line in enumerate(lines) if not _COMMENT.match(line)), 0)


def table_lines(lines: list[str]) -> list[str]:
    """The lines that are surely the table's, and those that may lie inside its quoted cells."""
    under = lines[under_comments(lines) :]
    quotes = any('"' in line for line in under if not _REMARK.match(line))
    return [line for line in under if not _REMARK.match(line) or (quotes and '"' in line)] or lines


def without_comments(
    text: bytes, lines: list[str], separator: str, options: Options, above: int
) -> tuple[bytes, int, list[str]]:
    """The text without the comments among its first `lines`, how many lay above the table, a note.

    `above` empty rows came before the text.
    """
    if not (end := under_comments(lines)):
        if len(lines) > MAX_COMMENTS and all(map(_REMARK.match, lines)):
            raise unreadable(f"The file starts with more than {MAX_COMMENTS:,} comments (#).")
        return text, 0, []
    if separator != " " and re.search(rf'{re.escape(separator)}"[^"]*$', lines[end - 1]):
        kept = [end - 1]  # a name that runs over two lines
    else:
        kept = _Table(lines, separator, options.names).own_lines(lines[:end])
    start = min(kept, default=end)
    if isinstance(stated := options.reading.header, int):
        start = max(0, min(stated - 1 - above, end))
    keep = {start, *(at for at in kept if at > start and not _REMARK.match(lines[at]))} - {end}
    if not (
        cut := [line for at, line in enumerate(lines[:end]) if at not in keep and line.strip()]
    ):
        return text, 0, []
    top = "".join(lines[at] for at in sorted(keep)).encode()
    return top + text[len("".join(lines[:end]).encode()) :], start, _note(cut)


def without_later_comments(
    text: bytes, lines: list[str], separator: str
) -> tuple[bytes, list[str]]:
    """The text with empty lines for the comments among and under the rows, as savetxt adds them.

    Between other separators than spaces, only a file that starts with a comment has any.
    """
    if not (separator == " " or lines[0].startswith("#")) or not _LATER_REMARK.search(text):
        return text, []
    table, mark = _Table(lines, separator, ()), re.escape(separator.replace(" ", " \t").encode())
    # Up to the first row, such a line may be the header under a title.
    first = None if lines[0].startswith("#") else re.search(rb"\d\s*?[\r\n]", text[:10_000])
    quoted_or_remark = re.compile(rb"(?<![^%b\r\n])%b|(%b)" % (mark, QUOTED, _LATER_REMARK.pattern))
    kept, cut, start, at = [], [], 0, 0
    while found := quoted_or_remark.search(text, at):
        if not found[1]:
            at = found.end()
            continue
        line, is_header = found[1].decode(), text.startswith((found[1] + b"\n", found[1] + b"\r"))
        is_label = separator != " " and separator in line and not table.numeric[0]
        is_row = (is_label or table.has_row(line)) and not is_header
        if is_row or (first and found.start() < first.start()):
            at = found.start() + 1
        else:
            kept.append(text[start : found.start()])
            cut.append(line)
            start = at = found.end()
    return (b"".join([*kept, text[start:]]), _note(cut)) if cut else (text, [])


def _split(lines: list[str], separator: str) -> list[list[str]]:
    tidy = (line.replace("\t", " ").strip() if separator == " " else line for line in lines)
    with suppress(csv.Error):  # a cell that is too long, which splitting the whole text reports
        return list(csv.reader(tidy, delimiter=separator, skipinitialspace=True)) or [[""]]
    return [[""]]


class _Table:
    """The top of the table under the comments, which shows what else may belong to it."""

    def __init__(self, lines: list[str], separator: str, names: Collection[str]) -> None:
        self.separator, self.known_names = separator, names
        top = [line for line in table_lines(lines)[:SAMPLE] if line.strip()]
        first, *below = self.rows = _split(top, separator)
        self.width, self.spaced = mode(map(len, self.rows)), all(map(self._is_spaced, top))
        columns = list(zip_longest(first, *below, fillvalue=""))
        filled = ([cell for cell in column[1:] if not GAP.match(cell)] for column in columns)
        self.numeric = [bool(cells) and all(map(is_value, cells)) for cells in filled]
        self.has_values = any(map(is_value, first))
        if self.has_values:
            years = not is_value(first[0]) and all(map(PERIOD.fullmatch, first[1:]))
            self.has_names = years and values_are_names(first, below)
            self.lacks_names = self._fits_numbers(first)
        else:
            self.has_names = not self._fits_numbers(first)
            grid = Grid([column[0] for column in columns], [cells_of(c[1:]) for c in columns])
            self.lacks_names = lacks_header(grid)

    def own_lines(self, above: list[str]) -> list[int]:
        """Which of the lines above it are its header and its first rows."""
        worded = [at for at, line in enumerate(above) if re.search(r"[^\W_]", line)]
        # Each by itself, since a comment may leave a quotation open.
        rows = {at: _split([above[at]], self.separator)[0] for at in worded if not self.has_names}
        names = [at for at, row in rows.items() if self._may_head(above[at], row, len(above) == 1)]
        names = [at for at in names if self.spaced or not self._is_spaced(above[at])] or names
        known = [at for at in names if self._is_known(rows[at])]
        # Of several that could be the header, the last is. An id such as #ff0000 is none.
        header = known[:1] or [at for at in names if _REMARK.match(above[at])][-1:] or names[:1]
        later = [at for at in rows if at > max(header, default=-1) and not _REMARK.match(above[at])]
        return header + [at for at in later if self.has_row(above[at])]

    def has_row(self, line: str) -> bool:
        """Whether the line has the table's fields, with numbers where the table has them."""
        row = _split([line], self.separator)[0]
        return len(row) == self.width and self._fits_numbers(row)

    def _may_head(self, line: str, row: Row, is_alone: bool) -> bool:
        values = sum(map(is_value, row))
        years = values > 1 and values_are_names(row, self.rows)
        if self.separator == " ":  # the # may stand apart from the names, or be the first of them
            fits = len(row) - (row[0] == "#") == self.width or (len(row) == self.width and is_alone)
            is_fact = any(cell.endswith(":") for cell in row) or (values and not years)
            return fits and not is_fact and (self.has_values or self._is_known(row))
        has_figure = _REMARK.match(line) and 2 * values >= len(row) and not years
        if (": " in row[0] or has_figure) and not is_alone:  # alone, it starts a plain file
            return False
        if self._is_spaced(line) and not self.spaced:  # as prose is
            terse = not any(" " in cell.strip("# ") for cell in row)
            return len(row) == self.width and (self.lacks_names or self._is_known(row) or terse)
        # A spreadsheet pads a title with separators, and R may add row names.
        is_padded = line.startswith("# ") and not (is_alone and extent(row) > 1)
        fewest = max(min(self.width, 2), self.width - (self.separator != ","))
        return (extent(row) if is_padded else len(row)) >= fewest

    def _fits_numbers(self, row: Row) -> bool:
        return all(is_value(cell) or GAP.match(cell) for cell in compress(row, self.numeric))

    def _is_known(self, row: Row) -> bool:
        return any(name_key(cell) in self.known_names for cell in row)

    def _is_spaced(self, line: str) -> bool:
        return f"{self.separator} " in _QUOTED_CELL.sub("", line)


def _note(comments: list[str]) -> list[str]:
    first = quoted(comments[0].strip())
    return [f"Left out {count_of(len(comments), 'comment')}, starting with {first}."]
