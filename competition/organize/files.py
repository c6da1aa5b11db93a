"""Which rows name stored files. A file goes when the last row that names it is deleted."""

from collections.abc import Iterator
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Model
from django.db.models.signals import post_delete

from competition.definition.models import ReferenceFit, Solution, Table
from competition.submissions.models import Submission

FILE_FIELDS: dict[type[Model], tuple[str, ...]] = {
    Table: ("file",),
    Solution: ("split_file", "files"),
    ReferenceFit: ("predictions_file",),
    Submission: ("file",),
}


def stored_files() -> set[str]:
    return {
        name
        for model, fields in FILE_FIELDS.items()
        for values in model._default_manager.values_list(*fields)
        for name in _names(values)
    }


def _names(values: tuple[Any, ...]) -> Iterator[str]:
    for value in values:
        yield from value.values() if isinstance(value, dict) else [value]


def _discard(sender: type[Model], instance: Model, **_: Any) -> None:
    names = list(_names(tuple(getattr(instance, field) for field in FILE_FIELDS[sender])))

    def delete() -> None:
        # A clone shares its original's table.
        if sender is not Table or not Table.objects.filter(file__in=names).exists():
            for name in names:
                default_storage.delete(name)

    transaction.on_commit(delete, robust=True)


def discard_files_with_their_rows() -> None:
    for model in FILE_FIELDS:
        post_delete.connect(_discard, model)
