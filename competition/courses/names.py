"""Names as people type them."""

import secrets
import unicodedata
from collections.abc import Sequence

from django.utils.text import slugify

from competition.core.errors import Refusal
from competition.courses.models import User

JOINERS = "\u200c\u200d"  # invisible, but part of Persian and Indic spelling


def tidy(text: str, what: str, limit: int) -> str:
    """One line of visible text, neither empty nor over `limit` characters."""
    too_long = Refusal(f"{what} can have at most {limit} characters.")
    if len(text) > 10 * limit:
        raise too_long
    shown = (c for c in text if c.isprintable() or c.isspace() or c in JOINERS)
    line = unicodedata.normalize("NFC", " ".join("".join(shown).split()))
    if not line.strip(f"{JOINERS} "):
        raise Refusal(f"{what} can't be empty.")
    if len(line) > limit:
        raise too_long
    return line


def free_usernames(names: Sequence[str]) -> list[str]:
    """“ada.lovelace” for Ada Lovelace, with digits after it if that is taken."""
    stems = [slugify(name)[:40].strip("-").replace("-", ".") or "student" for name in names]
    taken = set(User.objects.filter(username__in=stems).values_list("username", flat=True))
    chosen = []
    for stem in stems:
        username = stem
        while username in taken:
            username = f"{stem}{secrets.randbelow(10**5)}"
            if User.objects.filter(username=username).exists():
                taken.add(username)
        taken.add(username)
        chosen.append(username)
    return chosen
