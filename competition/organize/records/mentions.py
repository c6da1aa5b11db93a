"""Finding a person's names in text that people typed."""

import re
import unicodedata
from collections.abc import Iterable

# Scripts that put spaces between words. In the others, a name can touch its neighbours.
LETTER = "[a-zß-ԯ]"


def words_of(name: str) -> list[str]:
    """Without case, accents or punctuation."""
    return re.findall(r"[^\W_]+", _folded(unicodedata.normalize("NFC", name)))


class Mentions:
    """Finds “Ada King Lovelace” as “lovelace, ada”, “Ada_Lovelace2.csv” or “ÁdaLovelace” too.

    What reads as one of `others` is left alone, so a namesake keeps their name.
    """

    def __init__(self, names: Iterable[str], others: Iterable[str] = ()) -> None:
        own = {order for name in names for order in _orders(name)}
        ours = _pattern(own)
        kept = {
            order
            for other in others
            for order in _orders(other)
            if ours.search(" ".join(order))  # only these can be taken for a mention
        }
        self._any, self._kept = _pattern(own | kept), _pattern(kept)

    def occur_in(self, text: str) -> bool:
        return self.replaced(text, "") != text

    def replaced(self, text: str, by: str) -> str:
        composed = unicodedata.normalize("NFC", text)
        found = self._any.finditer(_folded(composed))
        spans = [match.span() for match in found if not self._kept.fullmatch(match[0])]
        for start, end in reversed(spans):
            composed = composed[:start] + by + composed[end:]
        return composed if spans else text


def _folded(text: str) -> str:
    """As long as the text, so that a match has the same place in both."""
    if text.isascii():
        return text.lower()
    bases = ((letter, unicodedata.normalize("NFKD", letter)[0].lower()[0]) for letter in text)
    return "".join(base if base < "\u0530" else letter for letter, base in bases)


def _orders(name: str) -> set[tuple[str, ...]]:
    words = tuple(words_of(name))
    orders = {words} if words else set()
    if len(words) > 1 and all(word.isalpha() for word in words) and "@" not in name:
        first, last = words[0], words[-1]
        orders |= {(*words[1:], first), (last, *words[:-1]), (first, last), (last, first)}
    return orders


def _pattern(orders: set[tuple[str, ...]]) -> re.Pattern[str]:
    def edge(character: str) -> str:
        return r"\d" if character.isdigit() else LETTER

    choices = (
        f"(?<!{edge(words[0][0])})" + r"[\W_]{0,3}".join(words) + f"(?!{edge(words[-1][-1])})"
        for words in sorted(orders, key=lambda words: -len("".join(words)))
    )
    return re.compile("|".join(choices) or "(?!)")
