"""Counts, lists, numbers and users' text as they read in a sentence."""

import math
import re
from collections.abc import Sequence

SHOWN = 5  # examples in one sentence
IRREGULAR = {
    "child": "children",
    "man": "men",
    "woman": "women",
    "person": "people",
    "mouse": "mice",
    "leaf": "leaves",
    "quiz": "quizzes",
    "analysis": "analyses",
    "diagnosis": "diagnoses",
    **{same: same for same in ("aircraft", "deer", "fish", "series", "sheep", "species")},
}


def plural(noun: str) -> str:
    """The English plural of a noun or of a phrase such as "block of time"."""
    head, of, tail = noun.partition(" of ")
    before, space, word = head.rpartition(" ")
    if irregular := IRREGULAR.get(word.lower()):
        word = word[0] + irregular[1:]
    elif re.search(r"[^aeiou]y$", word):
        word = word[:-1] + "ies"
    elif re.search(r"(ss|us|as|x|z|ch|sh)$", word):
        word += "es"
    elif not word.endswith("s"):
        word += "s"
    return before + space + word + of + tail


def count_of(n: int, noun: str) -> str:
    """A count with its noun, such as "1 country" or "1,200 countries"."""
    return f"{n:,} {noun if n == 1 else plural(noun)}"


def joined(words: Sequence[str], conjunction: str = "and") -> str:
    """As in "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def listed(items: Sequence[str], conjunction: str = "and", *, total: int = 0) -> str:
    """As `joined`, but a long list is cut to "a, b, c, d, e and 4 more".

    Where `items` are only the first of many, `total` is how many there are.
    """
    total = max(total, len(items))
    shown = items if total <= SHOWN + 1 else items[:SHOWN]  # "1 more" would save nothing
    more = [f"{total - len(shown):,} more"] if total > len(shown) else []
    return joined([*shown, *more], conjunction)


def quoted(text: str) -> str:
    """A user's text, short and printable."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:60])
    return f"“{shown}…”" if len(text) > 60 else f"“{shown}”"


def decimals_of(x: float) -> int:
    """The decimal places that keep three significant digits of x; negative from 1,000 up."""
    return 2 - int(f"{x:.2e}".partition("e")[2]) if x else 0


def format_to(x: float, decimals: int) -> str:
    """x rounded to so many decimal places, in scientific notation where it would be long."""
    x = round(x, decimals)
    if not x:
        return f"{0:.{decimals}f}" if 0 < decimals <= 6 else "0"
    exponent = math.floor(math.log10(abs(x)))
    if -5 < exponent < 9:
        return f"{x:,.{max(decimals, 0)}f}"
    mantissa, _, power = f"{x:.{min(max(exponent + decimals, 0), 15)}e}".partition("e")
    return f"{mantissa}e{int(power)}"


def format_number(x: float) -> str:
    """A number to three significant digits, with no trailing zeros."""
    return re.sub(r"(\.\d*[1-9])0+(?=e|$)|\.0+(?=e|$)", r"\1", format_to(x, decimals_of(x)))


def format_share(share: float) -> str:
    """A whole percentage, which is 0% only for none and 100% only for all."""
    share = round(share, 9)  # so that 56.5% is rounded one way, however it was summed
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def format_score(score: float, se: float) -> str:
    """A score and its standard error, both to the error's third significant digit."""
    if not se:
        return f"{format_number(score)} ± 0"
    decimals = decimals_of(se)
    return f"{format_to(score, decimals)} ± {format_to(se, decimals)}"
