"""Plain SQL, for the few queries behind every poll, upload and score.

The ORM takes ten times longer to write a small query than the database takes to answer it.
One that returns times or JSON goes through a model's `raw()`, which converts them.
"""

from typing import Any, Generic, TypeVar

from django.db import connection, models

Row = TypeVar("Row", bound=models.Model)
PLAIN = (models.CharField, models.IntegerField, models.BooleanField, models.ForeignKey)


def fetch(sql: str, *values: int | str | None) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def change(sql: str, *values: int | str | None) -> int:
    """Returns the number of rows that it changed."""
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return int(cursor.rowcount)


class Joined(Generic[Row]):
    """A further model in a `raw()` query. Fields that need converting are read on first use."""

    def __init__(self, model: type[Row], alias: str) -> None:
        self.model, self.alias = model, alias
        self.names = [one.attname for one in model._meta.get_fields() if isinstance(one, PLAIN)]
        self.columns = ", ".join(f"{alias}.{name} AS {alias}__{name}" for name in self.names)

    def take_from(self, row: models.Model) -> Row:
        values = [vars(row).pop(f"{self.alias}__{name}") for name in self.names]
        return self.model.from_db(connection.alias, self.names, values)
