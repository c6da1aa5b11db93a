from ninja import Schema
from pydantic import ConfigDict


class Body(Schema):
    """A call's JSON. A misspelt key is refused, since its default would silently stand."""

    model_config = ConfigDict(extra="forbid")
