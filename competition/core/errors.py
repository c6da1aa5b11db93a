"""Refusals. An action raises one; pages and the API each turn it into an answer."""

from django.db import InterfaceError, OperationalError


class Refusal(Exception):
    """The request can't be done, for the reason that the message gives its user."""

    status = 400


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class TooMany(Refusal):
    status = 429


def is_outage(error: BaseException | None) -> bool:
    """Whether the database or the file store is out of reach or out of room, for now."""
    passing = isinstance(error, OperationalError | InterfaceError | OSError)
    # An S3 client's errors are no OSError, and its package is optional.
    from_store = type(error).__module__.startswith(("botocore", "boto3", "s3transfer"))
    return from_store or (passing and not isinstance(error, FileNotFoundError))
