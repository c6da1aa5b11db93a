"""The limit on guessing join codes. Only wrong guesses count, and a hall shares one address."""

import time

from django.core.cache import cache
from django.db import transaction
from django.http import HttpRequest

from competition.core.errors import NotFound, TooMany
from competition.courses.actions.joining import course_with_code
from competition.courses.keys import code_in, digest_of
from competition.courses.models import Course

WINDOW_MINUTES = 10
WRONG_PER_ACCOUNT = 10
WRONG_PER_ADDRESS = 300


def guess_course(request: HttpRequest, code: str) -> Course:
    """The course with this code. Call it outside a transaction, which would undo the count."""
    account = {f"account:{request.user.pk}": WRONG_PER_ACCOUNT} if request.user.pk else {}
    address = {f"address:{request.META['REMOTE_ADDR']}": WRONG_PER_ADDRESS}
    # A code that this address has had right is no guess, so no prankster can shut out the hall.
    known = cache.get(_known_key(request, code))
    window = int(time.time() // (60 * WINDOW_MINUTES))
    limits = {f"codes:{window}:{who}": limit for who, limit in (account | address).items()}
    if not known and any(n >= limits[key] for key, n in cache.get_many(limits).items()):
        raise TooMany(
            f"Too many wrong codes. Check yours, and try again in {WINDOW_MINUTES} minutes."
        )
    try:
        course = course_with_code(code)
    except NotFound:
        with transaction.atomic():
            for key in limits:
                cache.set(key, cache.get(key, 0) + 1, 60 * WINDOW_MINUTES)
        raise
    if not known:
        note_known(request, code)
    return course


def note_known(request: HttpRequest, code: str) -> None:
    cache.set(_known_key(request, code), True, 14 * 86_400)


def _known_key(request: HttpRequest, code: str) -> str:
    return f"known:{request.META['REMOTE_ADDR']}:{digest_of(code_in(code))}"
