"""Refusals. An action raises one; pages and the API each turn it into an answer."""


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
