"""Refusals. An action raises one; pages and the API each turn it into an answer."""

import errno

from django.db import InterfaceError, OperationalError

OUTAGE = "The server can't reach its database, or its disk is full. Try again in a minute."
# Short of room, or a network disk out of reach. A forbidden or unreadable file stays so.
_PASSING = {
    *(errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN),
    *(errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ESTALE),
}


class Refusal(Exception):
    """The request can't be done, for the reason that the message gives its user."""

    status = 400


class Unauthenticated(Refusal):
    status = 401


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


class Unavailable(Refusal):
    status = 503


def is_outage(error: BaseException | None) -> bool:
    """Whether the database or the file store is out of reach or out of room, for now."""
    if isinstance(error, OperationalError | InterfaceError | ConnectionError | TimeoutError):
        return True
    if isinstance(error, OSError):
        return error.errno in _PASSING
    # An S3 client's errors are no OSError, and its package is optional.
    if not type(error).__module__.startswith(("botocore", "boto3", "s3transfer")):
        return False
    answer = getattr(error, "response", None) or {}
    status = answer.get("ResponseMetadata", {}).get("HTTPStatusCode", 503)
    return bool(status >= 500 or status in (408, 429))
