"""A zip of the rows' files on the form: beside the table, or in its place."""

from pathlib import PurePath

import pandas as pd

from competition.core.storage import store
from competition.definition.models import Table
from competition.definition.row_files import files_of, opened
from scoring.row_files.matching import naming_column
from scoring.row_files.own_table import is_one_table, table_of
from scoring.tables import TABLE_LIMITS
from scoring.wording import count_of


def find_table(table: Table) -> None:
    """A zip that came alone stands in for its table, until this finds or makes that."""
    files = files_of(table)
    if files is None or files.file != table.file:
        return
    with opened(files) as archive:
        if is_one_table(archive):
            files.delete()
            TABLE_LIMITS.check_upload(table.size)
            return
        name, content = table_of(archive)
    table.name = (name or f"{PurePath(files.name).stem}.csv")[-200:]
    table.file, table.size = store("tables", content), len(content)
    table.save()


def files_column(table: Table, frame: pd.DataFrame) -> tuple[str | None, list[str]]:
    """The column that names the zip's files, and what to say of it."""
    if not (files := files_of(table)):
        return None, []
    with opened(files) as archive:
        column, count = naming_column(frame, archive), count_of(len(archive.members), "file")
    which = f"The column “{column}” gives" if column else "No column seems to give"
    return column, [f"{files.name} holds {count}. {which} each row's."]
