"""Lines that start with #. Most are comments, but numpy's header and ids such as #12 do so too."""

import csv
import re
from statistics import mode

from scoring.tables.grid import SAMPLE, Options, Row, extent, is_value, name_key
from scoring.wording import count_of, quoted

MAX_COMMENTS = 1_000  # lines above a table
TAIL_BYTES = 2_000  # where comments under a table are looked for
_COMMENT = re.compile(r"#(?!\d)|\s*$")
_QUOTED_CELL = re.compile(r'(?<![\w ])"[^"]*"')
_CLOSING = re.compile(rb"(?:\r?\n# [^\r\n]*+)++(?=\s*\Z)")


def under_comments(lines: list[str]) -> int:
    """The first line that is surely no comment, and not empty. 0 if there is none."""
    return next((at for at, line in enumerate(lines) if not _COMMENT.match(line)), 0)


def without_comments(
    text: bytes, lines: list[str], separator: str, options: Options, above: int
) -> tuple[bytes, int, list[str]]:
    """The text without the comments among its first `lines`, how many lay above the table, a note.

    `above` empty rows came before the text.
    """
    if not (end := under_comments(lines)):
        return text, 0, []
    fitting = _fitting(lines, end, separator, options)
    # Of several that could be the header, the last is. An id such as #ff0000 is none.
    names = [
        at
        for at, row in fitting.items()
        if re.match(r"#\W", lines[at]) and not any(map(is_value, row))
    ]
    start = max(names, default=min(fitting, default=end))
    if isinstance(stated := options.reading.header, int):
        start = max(0, min(stated - 1 - above, end))
    resume = min((at for at in fitting if at > start), default=end)
    if not (
        cut := [line for at, line in enumerate(lines[:resume]) if at != start and line.strip()]
    ):
        return text, 0, []
    rest = text[len("".join(lines[:resume]).encode()) :]
    return (lines[start].encode() + rest if start < resume else rest), start, _note(cut)


def without_closing_comments(text: bytes) -> tuple[bytes, list[str]]:
    """The text without savetxt's footer, whose words would pass for cells between spaces."""
    found = _CLOSING.search(text, max(0, len(text) - TAIL_BYTES))
    if not found or text.startswith(b"#", text.rfind(b"\n", 0, found.start()) + 1):
        return text, []
    if b'"' in found[0] and text.find(b'"') < found.start():  # it may end a quoted cell
        return text, []
    return text[: found.start()], _note(found[0].decode().strip().splitlines())


def _fitting(lines: list[str], end: int, separator: str, options: Options) -> dict[int, Row]:
    """The lines before `end` that fit the table under them, as its header or as data."""

    def split(line: str) -> Row:  # by itself, since a comment may leave a quotation open
        line = line.replace("\t", " ") if separator == " " else line
        return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True))

    body = [line for line in lines[end:][:SAMPLE] if line.strip()]
    width = mode(extent(split(line)) for line in body)
    lacks_names, spaced = any(map(is_value, split(body[0]))), f"{separator} " in "".join(body)

    def fits(line: str, row: Row) -> bool:
        cells = extent(row) if line.startswith("# ") or separator == " " else len(row)
        may_head = lacks_names or any(name_key(cell) in options.names for cell in row)
        if separator == " ":  # the # may stand apart from the names, or be the first of them
            return may_head and (cells - (row[0] == "#") == width or (cells == width and end == 1))
        if f"{separator} " in _QUOTED_CELL.sub("", line) and not spaced:  # as prose is
            return may_head and cells == width
        return cells >= max(min(width, 2), width - (separator != ","))  # R may add row names

    rows = {at: split(line) for at, line in enumerate(lines[:end]) if re.search(r"[^\W_]", line)}
    return {at: row for at, row in rows.items() if fits(lines[at], row)}


def _note(comments: list[str]) -> list[str]:
    first = quoted(comments[0].strip())
    return [f"Left out {count_of(len(comments), 'comment')}, starting with {first}."]
