"""The table for a zip that came alone: the one inside it, or one made from its folders."""

import pandas as pd

from scoring.errors import BadInput
from scoring.files.limits import TABLE_LIMITS
from scoring.row_files.archive import Archive, Member, Parts, shared_folders
from scoring.tables.writing import write_csv
from scoring.wording import listed, quoted

TABLES = {".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".dta", ".sav", ".rds", ".arff"}
PARTS = {
    **dict.fromkeys(["train", "training"], "Train"),
    **dict.fromkeys(["test", "testing"], "Test"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "Validation"),
}


def is_one_table(archive: Archive) -> bool:
    """Whether it is no zip of files at all, but a zipped table or a workbook."""
    paths = {member.path for member in archive.members}
    return len(paths) == 1 or not paths.isdisjoint(["xl/workbook.xml", "mimetype"])


def table_in_zip(archive: Archive) -> tuple[str | None, bytes]:
    """The table's name in the zip, if it was there, and its bytes. Raises BadInput without one."""
    top = shared_folders([member.parts for member in archive.members])
    tables = [member for member in archive.members if member.extension in TABLES]
    if len(tables) > 1:  # the rows' own files may be tables too
        tables = [member for member in tables if len(member.parts) == top + 1]
    if len(tables) > 1:
        raise BadInput(
            f"The zip holds several tables: {listed([quoted(one.path) for one in tables])}. "
            "Upload the one with the outcome in it, by itself or together with the zip."
        )
    if not tables:
        return None, write_csv(_from_folders(archive.members))
    TABLE_LIMITS.check_unpacked(tables[0].size)
    return tables[0].parts[-1], b"".join(archive.chunks(tables[0]))


def _from_folders(members: list[Member]) -> pd.DataFrame:
    """Folders for the classes, which may lie within folders such as train and test."""
    folders: dict[str, Parts] = {member.path: member.parts[:-1] for member in members}
    while len(firsts := {own[0] for own in folders.values() if own}) == 1:
        folders = {path: own[1:] for path, own in folders.items() if own}
    depth = int(all(name.lower() in PARTS for name in firsts))
    folders = {path: own for path, own in sorted(folders.items()) if len(own) > depth}
    table = pd.DataFrame({"file": list(folders), "label": [own[depth] for own in folders.values()]})
    if table["label"].nunique() < 2:
        raise BadInput(
            "The zip has neither a table nor a folder for each class. "
            "Upload it together with a table that names each row's file."
        )
    if depth:
        parts = pd.Series([PARTS[own[0].lower()] for own in folders.values()])
        parts = parts.replace("Validation", "Train" if (parts == "Test").any() else "Test")
        if parts.nunique() > 1:
            table["part"] = parts
    return table
