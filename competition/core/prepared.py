"""Queries whose SQL is written once.

The ORM takes several times longer to write a small query than the database takes to answer it.
The few queries behind every poll and upload are therefore declared with `@prepared`: the function
runs once in each thread, with stand-ins for its arguments, which are then filled in on each call.
This leans on the compiler of Django 5.2, to which the project is pinned.
"""

import threading
from collections.abc import Callable
from datetime import datetime
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Expression, Field, QuerySet
from django.db.models.sql import UpdateQuery
from django.db.models.sql.constants import ROW_COUNT

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Statement = Callable[[tuple[Any, ...]], Any]


class _Slot(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(output_field=Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Arguments are positional: keys, text or times, never None and never branched on."""

    def compile_select(queryset: Any) -> Statement:
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        fill = _freeze(compiler)
        converters = compiler.get_converters([column for column, _, _ in compiler.select])
        compiler.get_converters = lambda _: converters
        queryset.query.get_compiler = lambda *_, **__: compiler

        def run(values: tuple[Any, ...]) -> list[Row]:
            fill(values)
            return list(queryset._iterable_class(queryset))

        return run

    return _once_per_thread(build, compile_select)


def prepared_update(
    build: Callable[Arguments, tuple[QuerySet[Any], dict[str, Any]]],
) -> Callable[Arguments, int]:
    """`build` gives the rows and their new values. A call returns how many rows changed."""

    def compile_update(built: Any) -> Statement:
        query = built[0].query.chain(UpdateQuery)
        query.add_update_values(built[1])
        compiler = query.get_compiler(DEFAULT_DB_ALIAS)
        fill = _freeze(compiler)

        def run(values: tuple[Any, ...]) -> Any:
            fill(values)
            return compiler.execute_sql(ROW_COUNT)

        return run

    return _once_per_thread(build, compile_update)


def _once_per_thread(
    build: Any, compile_statement: Callable[[Any], Statement]
) -> Callable[..., Any]:
    compiled = threading.local()  # a compiler holds its thread's connection

    def call(*values: Any) -> Any:
        if not hasattr(compiled, "run"):
            compiled.run = compile_statement(build(*map(_Slot, range(len(values)))))
        return compiled.run(values)

    return call


def _freeze(compiler: Any) -> Callable[[tuple[Any, ...]], None]:
    """Fix the compiler's SQL. The function returned sets the values that it next runs with."""
    sql, parameters = compiler.as_sql()
    adapt = compiler.connection.ops.adapt_datetimefield_value

    def fill(values: tuple[Any, ...]) -> None:
        given = [adapt(value) if isinstance(value, datetime) else value for value in values]
        filled = [given[p.position] if isinstance(p, _Slot) else p for p in parameters]
        compiler.as_sql = lambda: (sql, filled)

    return fill
