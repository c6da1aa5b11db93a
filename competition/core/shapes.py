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


def shape_field(shape: type[Value], **options: Any) -> Value:
    """A JSON column that Python reads and writes as `shape`."""
    return cast(Value, _ShapeField(shape, **options))


class _ShapeField(models.JSONField):
    def __init__(self, shape: type, **options: Any) -> None:
        self.adapter: TypeAdapter[Any] = TypeAdapter(shape)
        super().__init__(**options)

    def deconstruct(self) -> Any:
        """Migrations see plain JSON, so that they outlast a change of shape."""
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.JSONField", arguments, options

    def clone(self) -> Any:
        return models.JSONField(**self.deconstruct()[3])

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        return None if value is None else self.adapter.validate_json(value)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        return super().get_db_prep_save(self.adapter.dump_python(value, mode="json"), connection)
