"""Limits on guessing. Only wrong guesses count, and a whole lecture hall may share one address."""

import time
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, IPv6Network

from django.core.cache import cache
from django.db import transaction
from django.http import HttpRequest

from competition.core.errors import NotFound, TooMany
from competition.courses.actions.joining import course_with_code
from competition.courses.keys import code_in, hash_secret
from competition.courses.models import Course

WINDOW_MINUTES = 10
WRONG_PER_ACCOUNT = 10
WRONG_PER_ADDRESS = 300
KNOWN_SECONDS = 200 * 86_400


@dataclass(frozen=True)
class Guess:
    """A try at a join code, or at a user name's password.

    What an address has had right before passes its limit, so no prankster can shut out the hall.
    """

    request: HttpRequest
    kind: str
    target: str

    def is_allowed(self) -> bool:
        limits = self._limits()
        within = all(count < limits[key] for key, count in cache.get_many(limits).items())
        return within or cache.has_key(self._known())

    def was_right(self) -> None:
        if not cache.has_key(self._known()):
            cache.set(self._known(), True, KNOWN_SECONDS)

    def was_wrong(self) -> None:
        with transaction.atomic():
            for key in self._limits():
                cache.set(key, cache.get(key, 0) + 1, 60 * WINDOW_MINUTES)

    def _address(self) -> str:
        address: str = self.request.META["REMOTE_ADDR"]
        with suppress(ValueError):  # a machine can use any address in its IPv6 network
            mapped = IPv6Address(address).ipv4_mapped
            return str(mapped or IPv6Network((address, 64), strict=False).network_address)
        return address

    def _known(self) -> str:
        return f"known:{self.kind}:{self._address()}:{hash_secret(self.target)}"

    def _limits(self) -> dict[str, int]:
        stem = f"wrong:{self.kind}:{int(time.time() // (60 * WINDOW_MINUTES))}"
        limits = {f"{stem}:address:{self._address()}": WRONG_PER_ADDRESS}
        if self.request.user.is_authenticated:
            limits[f"{stem}:account:{self.request.user.pk}"] = WRONG_PER_ACCOUNT
        return limits


def guess_course(request: HttpRequest, code: str) -> Course:
    """The course with this code. Call it outside a transaction, which would undo the count."""
    guess = Guess(request, "code", code_in(code))
    if not guess.is_allowed():
        raise TooMany(
            f"Too many wrong codes. Check yours, and try again in {WINDOW_MINUTES} minutes."
        )
    try:
        course = course_with_code(code)
    except NotFound:
        guess.was_wrong()
        raise
    guess.was_right()
    return course
