"""From a file's bytes to its grid. The content says what kind of file it is, not the name."""

import bz2
import gzip
import io
import lzma
import math
import pickle
import re
import zipfile
from collections.abc import Callable
from itertools import islice
from pathlib import PurePosixPath
from typing import Any, TypeVar

import charset_normalizer

from scoring.errors import BadInput, empty_file, too_large, unreadable
from scoring.tables import formats
from scoring.tables.delimited import read_delimited, split_rows
from scoring.tables.grid import TOP_ROWS, Grid, Options, WhichSheet, gather, name_key
from scoring.tables.limits import Limits
from scoring.tables.parquet import read_parquet
from scoring.wording import listed, quoted

Found = TypeVar("Found")

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_MEMBERS = 2_000
HEAD_BYTES = 20_000  # enough to tell a file's kind
SMALL = Limits(upload_bytes=400_000, unpacked_bytes=10**6, rows=50_000, columns=600)
_ZIP = rb"PK(\x03\x04|\x05\x06)"
_PARQUET = rb"(?s)PAR1.{0,20000}?\0"
_PACKERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_FORMATS: dict[bytes, Callable[[bytes], formats.Sheets]] = {
    _ZIP + rb"|\xd0\xcf\x11\xe0": formats.read_workbook,
    rb"<stata_dta>|[h-s][\x01\x02]\x01|\$FL[23]": formats.read_stata_or_spss,
    rb"(RDX[23]\n)?X\n\0\0\0|RDA[23]\nA\n": formats.read_r,
}
_TEXT_FORMATS: dict[bytes, Callable[[bytes], formats.Sheets]] = {
    rb"(?i)(\s|%[^\n]*+)*+@relation\s": formats.read_arff,
    rb'\s*(\{\s*"|\[\s*\{|\[\s*\[[^\]]*,)': formats.read_json,
}
_COMMENTS = rb'(\s|#[^\n]*+|"""[^"]*+"""\r?\n)*+'
_OTHER_KINDS = {
    rb"%PDF-": "a PDF",
    rb"\{\\rtf": "rich text",
    rb"(?i)\s*<(!doctype|html)": "a web page",
    rb"\s*<\?xml": "XML",
    rb'\s*\{\s*("cells"\s*:\s*\[\s*(\]|\{\s*"(cell_type|attachments|id|metadata)")|"nbformat")': (
        "a Jupyter notebook"
    ),
    rb"---\r?\n\w+:|```\{(r|python)": "an R Markdown or Quarto document",
    _COMMENTS + rb"(import [\w.]+( as \w+|(, \w+)*)\s*\n|from [\w.]+ import |def \w+\(|"
    rb"\w+ = (pd|np)\.\w+\()": "a Python script",
    _COMMENTS + rb"((library|require|setwd|rm|source|install\.packages|set\.seed)\(|"
    rb"[\w.]+ ?<- ?[\w\"]|[\w.]+ = read[._]\w+\()": "an R script",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x93NUMPY": "a numpy array",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x89HDF": "an HDF5 file",
    rb"MATLAB \d.\d MAT": "a MATLAB file",
    rb"SQLite format 3": "an SQLite database",
    rb"ARROW1\0": "a Feather file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive",
}
_OTHER_ARCHIVES = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "xl/workbook.bin": "a binary Excel workbook (xlsb)",
    "Index/Document.iwa": "a Numbers, Pages or Keynote document",
}
_DATA_KINDS = re.compile("numpy|pickle|HDF5|MATLAB|SQLite|Feather|SAS|RAR|xlsb|Numbers")


class Unopened(BadInput):
    """A file that may well hold a table, though it can't be opened here."""


def read_grid(data: bytes, options: Options) -> Grid:
    """The cells of any file that holds one table. Anything else raises BadInput."""
    return read_grids(data, options, every_sheet=False)[0]


def read_grids(data: bytes, options: Options, *, every_sheet: bool = True) -> list[Grid]:
    """As `read_grid`, with a grid for each sheet that has cells, hidden ones too."""
    refuse_other_kinds(data)
    options.limits.check_upload(len(data))
    try:
        data, notes = _unpacked(data, options.limits), list[str]()
        if re.match(_PARQUET, data):
            return [read_parquet(data, options)]
        if not (read := _first_match(_FORMATS, data)):
            data, notes = _as_utf8(data)
            read = _first_match(_TEXT_FORMATS, data)
        if read:
            grids = _read_format(read.__name__, data, options, every_sheet)
        else:
            grids = [read_delimited(data, options)]
        for grid in grids:
            grid.notes[:0] = notes
        return grids
    except BadInput:
        raise
    except formats.Unreadable as problem:
        raise unreadable(str(problem)) from None
    except Exception as error:  # each library has its own
        raise Unopened(
            "The file is damaged, too large or protected by a password. Save it again as CSV.",
            causes=("unreadable file",),
        ) from error


def refuse_other_kinds(data: bytes) -> None:
    """Raises BadInput that names a script, a PDF or the like. `HEAD_BYTES` of it are enough."""
    if kind := _first_match(_OTHER_KINDS, data):
        raise _not_a_table(kind)


def is_small(data: bytes) -> bool:
    """Whether a file is delimited text, small once unpacked, and so safe to read in a request."""
    try:
        plain = _unpacked(data, SMALL)
        is_text = not (re.match(_PARQUET, plain) or _first_match(_FORMATS | _TEXT_FORMATS, plain))
        return is_text and bool(read_grid(data, Options(SMALL)))
    except Exception as error:  # a refusal, or a damaged archive
        return isinstance(error, BadInput) and "too large" not in error.causes


def unpacker_of(data: bytes) -> Callable[..., Any] | None:
    """What opens a file that is compressed with gzip, bzip2 or xz. None for any other."""
    return _first_match(_PACKERS, data)


def _read_format(reader: str, data: bytes, options: Options, every_sheet: bool) -> list[Grid]:
    sheets = pickle.loads(options.limits.run(formats.__file__, reader, data))
    if isinstance(sheets, str):
        raise unreadable(sheets)
    if not every_sheet:
        return [_read_sheet(sheets, _choose_sheet(sheets, options), options)]
    grids = []
    for name in sheets:
        try:
            grids.append(_read_sheet(sheets, name, options))
        except BadInput as error:
            if "empty file" not in error.causes:
                raise
    return grids


def _read_sheet(sheets: formats.Sheets, chosen: str, options: Options) -> Grid:
    if isinstance(cells := sheets[chosen][2], bytes):
        text = cells.lstrip(b"\r\n")
        grid = split_rows(text, ",", options, above=(len(cells) - len(text)) // 2)
        grid.separator, grid.quotes_text = "", False
    else:
        grid = gather(cells.column_names, (batch.columns for batch in cells.to_batches()), options)
    if others := [name for name in sheets if name != chosen]:
        shown = [quoted(name) + " (hidden)" * (not sheets[name][0]) for name in others]
        grid.notes.insert(0, f"Read {quoted(chosen)}, and left out {listed(shown)}.")
    grid.sheets = [chosen, *others]
    return grid


def _choose_sheet(sheets: formats.Sheets, options: Options) -> str:
    """The stated sheet, or the one with the ids, or else the one that is by far the longest."""
    if (stated := options.reading.sheet or "") in sheets:
        return stated
    if stated and "" not in sheets:
        known = listed([*map(quoted, sheets)])
        raise WhichSheet(f"reading.sheet names {quoted(stated)}, but the file has {known}.", sheets)
    heights = {name: rows * (width > 1) for name, (rows, width, _) in sheets.items() if rows}
    if options.names:  # any sheet with the ids may be the one, however short
        with_ids = [name for name in heights if _mentions(*sheets[name], options)]
        heights = dict.fromkeys(with_ids, 2) or {name: min(h, 2) for name, h in heights.items()}
    longest = max(heights.values(), default=0)
    tables = [n for n, rows in heights.items() if longest < 2 or (rows > 1 and 3 * rows > longest)]
    if len(tables) > 1:
        advice = "Save one of them by itself." if options.names else "Choose one (reading.sheet)."
        found = listed([*map(quoted, tables)])
        raise WhichSheet(f"The file has tables on the sheets {found}. {advice}", sheets)
    if not tables:
        raise empty_file()
    return tables[0]


def _mentions(rows: int, width: int, cells: object, options: Options) -> bool:
    top = re.finditer(rb"[^,\r\n]+", cells) if rows > 1 and isinstance(cells, bytes) else ()
    return any(name_key(c[0].decode()) in options.names for c in islice(top, TOP_ROWS * width))


def _first_match(patterns: dict[bytes, Found], data: bytes) -> Found | None:
    head = data[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf")
    return next((found for start, found in patterns.items() if re.match(start, head, re.S)), None)


def _not_a_table(kind: str) -> BadInput:
    advice = "Save the table as CSV, and upload that."
    if re.search("script|notebook|Quarto", kind):
        advice = "Run it, and upload the CSV file that it writes."
    error = Unopened if _DATA_KINDS.search(kind) else BadInput
    return error(f"The file is {kind}, not a table. {advice}", causes=("not a table",))


def _unpacked(data: bytes, limits: Limits) -> bytes:
    for _ in range(3):  # two layers, since R's files are compressed already when they are zipped
        limits.check_unpacked(len(data))
        if unpack := unpacker_of(data):
            stream = unpack(io.BytesIO(data))
        elif not re.match(_ZIP, data) or (stream := _only_member(data, limits)) is None:
            return data
        refuse_other_kinds(data := stream.read(limits.unpacked_bytes + 1))
    raise unreadable("The file is an archive inside an archive. Upload the table itself.")


def _only_member(data: bytes, limits: Limits) -> Any:
    """A zip's one file, opened, or None if the zip is a workbook."""
    if data.count(b"PK\x01\x02") > MAX_MEMBERS:
        raise too_large(f"The archive holds more files than the limit of {MAX_MEMBERS:,}.")
    archive = zipfile.ZipFile(io.BytesIO(data))
    members, names = archive.infolist(), archive.namelist()
    for name in _OTHER_ARCHIVES.keys() & names:
        raise _not_a_table(_OTHER_ARCHIVES[name])
    limits.check_unpacked(sum(member.file_size for member in members))
    # Only these two methods are unpacked in bounded pieces.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise unreadable("The archive has an unusual compression. Upload the table itself.")
    if "mimetype" in names and b"spreadsheet" not in archive.open("mimetype").read(100):
        raise _not_a_table("an OpenDocument text or presentation")
    if {"xl/workbook.xml", "mimetype"} & set(names):
        return None
    files = [n for n in names if not n.endswith("/") and not PurePosixPath(n).name.startswith(".")]
    if len(files) != 1:
        held = listed([quoted(name) for name in files]) or "none"
        raise unreadable(f"A zip must hold exactly one file, and this one holds {held}.")
    return archive.open(files[0])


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
