"""From a file's bytes to its grid: what it is packed in, its format, and its sheet."""

import io
import math
import re
from collections.abc import Callable
from itertools import islice

import charset_normalizer

from scoring.errors import BadInput, empty_file, too_large, unreadable
from scoring.files.archives import TAR, ZIP, only_file, open_zip
from scoring.files.child_process import open_in_child
from scoring.files.kinds import Unopened, first_match, refuse_other_documents, refuse_other_kinds
from scoring.files.limits import Limits
from scoring.tables import formats
from scoring.tables.delimited import read_delimited, split_rows
from scoring.tables.grid import TOP_ROWS, Grid, Options, WhichSheet, gather, name_key
from scoring.tables.parquet import read_parquet
from scoring.tables.workbooks import Sheet, read_workbook
from scoring.wording import listed, quoted

Sheets = dict[str, Sheet]

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_MEMBERS = 2_000
SMALL = Limits(upload_bytes=400_000, unpacked_bytes=10**6, rows=50_000, columns=600)
_PARQUET = rb"(?s)PAR1.{0,20000}?\0"
_FORMATS: dict[bytes, Callable[[bytes], Sheets]] = {
    ZIP + rb"|\xd0\xcf\x11\xe0": read_workbook,
    rb"<stata_dta>|[h-s][\x01\x02]\x01|\$FL[23]": formats.read_stata_or_spss,
    rb"(RDX[23]\n)?X\n\0\0\0|RDA[23]\nA\n": formats.read_r,
}
_TEXT_FORMATS: dict[bytes, Callable[[bytes], Sheets]] = {
    rb"(?i)(\s|%[^\n]*+)*+@relation\s": formats.read_arff,
    rb'\s*(\{\s*"|\[\s*\{|\[\s*\[[^\]]*,)': formats.read_json,
}


def read_grid(data: bytes, options: Options) -> Grid:
    """The cells of any file that holds one table. Anything else raises BadInput."""
    return read_grids(data, options, every_sheet=False)[0]


def read_grids(data: bytes, options: Options, *, every_sheet: bool = True) -> list[Grid]:
    """As `read_grid`, with a grid for each sheet, hidden ones too."""
    refuse_other_kinds(data)
    options.limits.check_upload(len(data))
    try:
        data, notes = _unpacked(data, options.limits), list[str]()
        if re.match(_PARQUET, data):
            return [read_parquet(data, options)]
        if not (read := first_match(_FORMATS, data)):
            data, notes = _as_utf8(data)
            read = first_match(_TEXT_FORMATS, data)
        if read:
            sheets = open_in_child(read, data, options.limits)
            chosen = sheets if every_sheet else [_choose_sheet(sheets, options)]
            grids = [_read_sheet(sheets, name, options) for name in chosen]
        else:
            grids = [read_delimited(data, options)]
        for grid in grids:
            grid.notes[:0] = notes
        return grids
    except BadInput:
        raise
    except Exception as error:  # each library has its own
        raise Unopened(
            "The file is damaged, too large or protected by a password. Save it again as CSV.",
            causes=("unreadable file",),
        ) from error


def is_small(data: bytes) -> bool:
    """Whether a file is delimited text, small once unpacked, and so safe to read in a request."""
    try:
        SMALL.check_upload(len(data))
        plain = _unpacked(data, SMALL)
        is_text = not (re.match(_PARQUET, plain) or first_match(_FORMATS | _TEXT_FORMATS, plain))
        return is_text and bool(read_grid(data, Options(SMALL)))
    except Exception as error:  # a refusal, or a damaged archive
        return isinstance(error, BadInput) and "too large" not in error.causes


def _unpacked(data: bytes, limits: Limits) -> bytes:
    for _ in range(3):  # two layers, since R's files are compressed already when they are zipped
        limits.check_unpacked(len(data))
        if re.match(ZIP, data) and data.count(b"PK\x01\x02") > MAX_MEMBERS:  # before it is listed
            raise too_large(f"The archive holds more files than the limit of {MAX_MEMBERS:,}.")
        if re.match(TAR, data):  # before Python 3.11.10, a crafted header takes minutes to parse
            raise unreadable("The file is a tar archive. Upload the table itself, or a zip of it.")
        if (inner := only_file(data, limits)) is None:
            if re.match(ZIP, data):
                refuse_other_documents(document := open_zip(io.BytesIO(data)))
                limits.check_unpacked(sum(part.file_size for part in document.infolist()))
            return data
        refuse_other_kinds(data := inner)
    raise unreadable("The file is an archive inside an archive. Upload the table itself.")


def _as_utf8(data: bytes) -> tuple[bytes, list[str]]:
    if data.isascii() and b"\0" not in data:  # saves a tenth of the time that predictions take
        return data, []
    # The first encoding that decodes it: the library's own ranking takes some UTF-8 for cp1252.
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if match is None or b"\0" in (text := data if match.encoding == "utf_8" else match.output()):
        raise unreadable("The file isn't a table that can be read. Save it as CSV (UTF-8) or xlsx.")
    note = "The text isn't UTF-8, and is read as Western European (cp1252)."
    return text, [note] if match.encoding == "cp1252" else []


def _choose_sheet(sheets: Sheets, options: Options) -> str:
    """The stated sheet, or the one with the ids, or else the one that is by far the longest."""
    if (stated := options.reading.sheet or "") in sheets:
        return stated
    if stated and "" not in sheets:
        known = listed([*map(quoted, sheets)])
        raise WhichSheet(f"reading.sheet names {quoted(stated)}, but the file has {known}.", sheets)
    visible = [name for name, sheet in sheets.items() if sheet.rows]
    tables = [name for name in visible if sheets[name].rows > 1 and sheets[name].width > 1]
    if options.names:  # any sheet with the ids may be the one, however short
        tables = [name for name in visible if _mentions(sheets[name], options)] or tables
    else:
        longest = max((sheets[name].rows for name in tables), default=0)
        tables = [name for name in tables if 3 * sheets[name].rows > longest]
    if len(tables := tables or visible) > 1:
        advice = "Save one of them by itself." if options.names else "Choose one (reading.sheet)."
        found = listed([*map(quoted, tables)])
        raise WhichSheet(f"The file has tables on the sheets {found}. {advice}", sheets)
    if not tables:
        raise empty_file()
    return tables[0]


def _mentions(sheet: Sheet, options: Options) -> bool:
    if sheet.rows < 2 or not isinstance(sheet.cells, bytes):
        return False
    top = islice(re.finditer(rb"[^,\r\n]+", sheet.cells), TOP_ROWS * sheet.width)
    return any(name_key(cell[0].decode()) in options.names for cell in top)


def _read_sheet(sheets: Sheets, chosen: str, options: Options) -> Grid:
    if isinstance(cells := sheets[chosen].cells, bytes):
        text = cells.lstrip(b"\r\n")
        grid = split_rows(text, ",", options, above=(len(cells) - len(text)) // 2)
        grid.separator, grid.quotes_text = "", False
    else:
        grid = gather(cells.column_names, (batch.columns for batch in cells.to_batches()), options)
    if others := [name for name in sheets if name != chosen]:
        shown = [quoted(name) + ("" if sheets[name].rows else " (hidden)") for name in others]
        grid.notes.insert(0, f"Read {quoted(chosen)}, and left out {listed(shown)}.")
    grid.sheets = [chosen, *others]
    return grid
