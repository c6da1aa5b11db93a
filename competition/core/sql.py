"""Plain SQL, for the few queries behind every poll, upload and score.

The ORM takes ten times longer to write a small query than the database takes to answer it.
"""

import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from django.db import connection, models

from competition.core.shapes import ShapeField

Value = int | str | None
Row = TypeVar("Row", bound=models.Model)
_TIME: "models.DateTimeField[datetime, datetime]" = models.DateTimeField()
_READERS: dict[type, Callable[[Any], Any]] = {
    models.JSONField: json.loads,
    models.DateTimeField: lambda moment: moment.replace(tzinfo=UTC),  # as SQLite's lack a zone
}


def fetch(sql: str, *values: Value) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def change(sql: str, *values: Value) -> int:
    """Returns the number of rows that it changed."""
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return int(cursor.rowcount)


def stored_time(moment: datetime) -> Any:
    return _TIME.get_db_prep_value(moment, connection)


class Columns(Generic[Row]):
    """A model's columns in a query: those that are named, or else all."""

    def __init__(self, model: type[Row], alias: str, *only: str) -> None:
        fields = [one for one in model._meta.fields if not only or one.name in only]
        self.model, self.names = model, [one.attname for one in fields]
        self.sql = ", ".join(f"{alias}.{one.column}" for one in fields)
        self.readers = [
            one.read if isinstance(one, ShapeField) else _READERS.get(type(one)) for one in fields
        ]

    def read(self, row: Iterator[Any]) -> Row:
        """From a row's next values, which leaves those of a further model."""
        values = [
            read(value) if read and value is not None else value
            for read, value in zip(self.readers, row, strict=False)
        ]
        return self.model.from_db(connection.alias, self.names, values)

    def fetch(self, rest: str, *values: Value) -> list[Row]:
        """`rest` is the query from FROM on."""
        return [self.read(iter(row)) for row in fetch(f"SELECT {self.sql} {rest}", *values)]
