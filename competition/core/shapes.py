"""The types of what is stored or served as JSON."""

from typing import Annotated, Any, Literal, TypeVar, cast

from django.db import models
from ninja import Schema
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

Value = TypeVar("Value")
# A field of an answer, which is left out where it is None.
Omittable = Annotated[Value | None, Field(exclude_if=lambda value: value is None)]
# The `openapi_extra` of a call that answers with a file.
FILE_ANSWER = {"responses": {200: {"content": {"*/*": {"schema": {"format": "binary"}}}}}}


class Shape(BaseModel):
    """A new field needs a default. Any other change needs a new version, and a migration."""

    model_config = ConfigDict(ser_json_inf_nan="constants", defer_build=True)
    version: Literal[1] = 1


class Body(Schema):
    """A call's JSON. A misspelt key is refused, since its default would silently stand."""

    model_config = ConfigDict(extra="forbid")


def json_field(shape: type[Value], **options: Any) -> Value:
    """A JSON column whose `shape` has only JSON's own types, so that nothing is converted."""
    return cast(Value, models.JSONField(**options))


def shape_field(shape: type[Value], **options: Any) -> Value:
    """A JSON column that Python reads and writes as `shape`. A default is given as it is stored."""
    return cast(Value, ShapeField(shape, **options))


def optional_shape_field(shape: type[Value], **options: Any) -> Value | None:
    """As `shape_field`, with None for NULL and `{}`. It is stored as NULL where that is allowed."""
    return cast(Value, ShapeField(shape, optional=True, **options))


class ShapeField(models.JSONField):
    def __init__(self, shape: type, *, optional: bool = False, **options: Any) -> None:
        self.adapter: TypeAdapter[Any] = TypeAdapter(shape)
        self.optional = optional
        super().__init__(**options)

    def deconstruct(self) -> Any:
        """Migrations see plain JSON, so that they outlast a change of shape."""
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.JSONField", arguments, options

    def clone(self) -> Any:
        return models.JSONField(**self.deconstruct()[3])

    def get_default(self) -> Any:
        return self.adapter.validate_python(super().get_default()) if self.has_default() else None

    def read(self, text: str) -> Any:
        return None if self.optional and text == "{}" else self.adapter.validate_json(text)

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        return None if value is None else self.read(value)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        if value is None:
            value = {} if self.optional and not self.null else None
        elif not hasattr(value, "as_sql"):  # an expression, such as `bulk_update` writes
            value = self.adapter.dump_python(value, mode="json")
        return super().get_db_prep_save(value, connection)
