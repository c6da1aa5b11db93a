"""Which rows name stored files. A file goes when the last row that names it is deleted."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import CharField, FileField, JSONField, Model, TextField
from django.db.models.functions import Cast

from competition.core.discarding import discard
from competition.core.storage import STORED_NAME
from competition.definition.models import (
    Attachment,
    Benchmark,
    Handout,
    KeptRows,
    RowFiles,
    Solution,
    Table,
)


def file_fields(model: type[Model]) -> list[str]:
    """A column that names stored files is called `file`, `files` or `…_file`."""
    names = (field.name for field in model._meta.concrete_fields)
    return [name for name in names if re.fullmatch(r"files?|\w+_file", name)]


WITH_FILES = [model for model in apps.get_models() if file_fields(model)]
# These rows can share the file in their first such column: a clone has its original's table, and a
# handout its solution's split.
SHARING = (Table, Attachment, RowFiles, Solution, Handout, KeptRows, Benchmark)


def stored_files(models: Iterable[type[Model]] = WITH_FILES) -> set[str]:
    """Those that belong to a row, and so must exist. `models` may be an earlier release's."""
    return {
        name
        for model in filter(file_fields, models)
        for values in model._default_manager.values_list(*file_fields(model))
        for name in _names(values)
    }


def mentioned_files(models: Iterable[type[Model]]) -> set[str]:
    """Whatever looks like a stored file's name, in any text or JSON.

    So it also finds those in a job's arguments, and in a column that `file_fields` doesn't know.
    """
    names = set()
    for model in models:
        for field in model._meta.concrete_fields:
            if isinstance(field, CharField | TextField | JSONField | FileField):
                rows = model._base_manager.annotate(as_text=Cast(field.name, TextField()))
                texts = rows.filter(as_text__contains="/").values_list("as_text", flat=True)
                for text in texts.iterator(100):
                    names.update(STORED_NAME.findall(text))
    return names


def _names(values: tuple[Any, ...]) -> Iterator[str]:
    for value in filter(None, values):
        yield from value.values() if isinstance(value, dict) else [value]


def discard_files_of(sender: type[Model], instance: Model, **_: Any) -> None:
    names = set(_names(tuple(getattr(instance, field) for field in file_fields(sender))))

    def delete() -> None:
        if sender in SHARING:
            for model in SHARING:
                field = file_fields(model)[0]
                sharing = model._default_manager.filter(**{f"{field}__in": list(names)})
                names.difference_update(sharing.values_list(field, flat=True))
        if isinstance(instance, Solution):  # a rescore keeps the zips of the rows' files
            others = Solution.objects.filter(competition=instance.competition_id)
            names.difference_update(_names(tuple(others.values_list("files", flat=True))))
        discard(names)

    transaction.on_commit(delete, robust=True)
