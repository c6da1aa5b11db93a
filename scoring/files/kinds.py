"""Naming a file that is no table. Its content says what it is, not its name."""

import re
import zipfile
from typing import TypeVar

from scoring.errors import BadInput

Found = TypeVar("Found")

HEAD_BYTES = 20_000  # enough to tell a file's kind
_COMMENTS = rb'(\s|#[^\n]*+|"""[^"]*+"""\r?\n)*+'
_PROGRAMS = {
    rb'\s*\{\s*("cells"\s*:\s*\[\s*(\]|\{\s*"(cell_type|attachments|id|metadata)")|"nbformat")': (
        "a Jupyter notebook"
    ),
    rb"---\r?\n\w+:|```\{(r|python)": "an R Markdown or Quarto document",
    _COMMENTS + rb"(import [\w.]+( as \w+|(, \w+)*)\s*\n|from [\w.]+ import |def \w+\(|"
    rb"\w+ = (pd|np)\.\w+\()": "a Python script",
    _COMMENTS + rb"((library|require|setwd|rm|source|install\.packages|set\.seed)\(|"
    rb"[\w.]+ ?<- ?[\w\"]|[\w.]+ = read[._]\w+\()": "an R script",
}
_DOCUMENTS = {
    rb"%PDF-": "a PDF",
    rb"\{\\rtf": "rich text",
    rb"(?i)\s*<(!doctype|html)": "a web page",
    rb"\s*<\?xml": "XML",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
}
_OTHER_DATA = {
    rb"\x93NUMPY": "a numpy array",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x89HDF": "an HDF5 file",
    rb"MATLAB \d.\d MAT": "a MATLAB file",
    rb"SQLite format 3": "an SQLite database",
    rb"ARROW1\0": "a Feather file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive",
}


class Unopened(BadInput):
    """A file that may well hold a table, though it can't be opened here."""


# An office document is a zip, which is known by one of its members.
_BY_MEMBER = {
    "word/document.xml": ("a Word document", BadInput),
    "ppt/presentation.xml": ("a PowerPoint presentation", BadInput),
    "xl/workbook.bin": ("a binary Excel workbook (xlsb)", Unopened),
    "Index/Document.iwa": ("a Numbers, Pages or Keynote document", Unopened),
    "mimetype": ("an OpenDocument text or presentation", BadInput),
}
DOCUMENT_MEMBERS = {"xl/workbook.xml", *_BY_MEMBER}


def first_match(patterns: dict[bytes, Found], data: bytes) -> Found | None:
    """The value of the first pattern with which a file starts."""
    head = data[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf")
    return next((found for start, found in patterns.items() if re.match(start, head, re.S)), None)


def refuse_other_kinds(data: bytes) -> None:
    """Raises BadInput that names a script, a PDF or the like. `HEAD_BYTES` of it are enough."""
    if kind := first_match(_PROGRAMS, data):
        raise _not_a_table(kind, advice="Run it, and upload the CSV file that it writes.")
    if kind := first_match(_DOCUMENTS, data):
        raise _not_a_table(kind)
    if kind := first_match(_OTHER_DATA, data):
        raise _not_a_table(kind, Unopened)


def refuse_other_documents(document: zipfile.ZipFile) -> None:
    """Raises BadInput that names an office document, unless it is a workbook."""
    for name in _BY_MEMBER.keys() & document.namelist():
        if name != "mimetype" or b"spreadsheet" not in document.open(name).read(100):
            raise _not_a_table(*_BY_MEMBER[name])


def _not_a_table(
    kind: str,
    error: type[BadInput] = BadInput,
    advice: str = "Save the table as CSV, and upload that.",
) -> BadInput:
    return error(f"The file is {kind}, not a table. {advice}", causes=("not a table",))
