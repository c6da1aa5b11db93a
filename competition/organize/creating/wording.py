"""The form's words for a definition's values, and messages put into them."""

import re
from collections.abc import Callable

from competition.definition.labels import LABELS
from scoring.metrics import METRICS

SPLITS = {
    "random": "At random",
    "stratified": "At random, in proportion to a column",
    "time": "The latest, by time",
    "column": "As a column of mine says",
    "per_team": "At random, differently for each team",
}
PUBLIC_ROWS = {"earliest": "The earliest hidden ones", "random": "Random blocks of time"}
FEEDBACK = {
    "score": "Every public score",
    "ladder": "Only clear improvements (ladder)",
    "blind": "None until the reveal",
}
DATE_ORDERS = {
    "": "Choose the order",
    "day_first": "Day first: 03/04 is 3 April",
    "month_first": "Month first: 03/04 is March 4",
}
MODELS = {
    "constant": "Constant",
    "linear": "Linear or logistic",
    "polynomial": "Polynomial",
    "knn": "Nearest neighbors",
    "boosting": "Boosting",
    "last": "Last value",
    "seasonal": "Same time a season ago",
    "trend": "Trend with seasons",
}
REFERENCE_SETS = {
    "default": "The usual ones: a constant, and simple models or forecasts",
    "own": "My own list",
    "none": "None",
}

_KEYS = "|".join(re.escape(key) for key in LABELS if "." in key or "_" in key)
_VALUES = {**SPLITS, **DATE_ORDERS, **MODELS}
_REWORDINGS: list[tuple[str, Callable[[re.Match[str]], str]]] = [
    (r"^(references|extra_tests)\[(\d+)\]\.?", lambda m: f"In “{LABELS[m[1]]}”, number {m[2]}: "),
    (r"\bLeave data\.id out\b", lambda m: f"Leave “{LABELS['data.id']}” unset"),
    (r"\bthe where of extra_tests\b|\bextra_tests\.where\b", lambda m: "the extra test"),
    (r"\bits where\b", lambda m: "its condition"),
    (r"\bthe key (?=k\b|degree\b)", lambda m: "a value for "),
    (r"(?<=^In )references\b|^references\b", lambda m: f"“{LABELS[m[0]]}”"),
    (r"\bscore\.metric to (.*)", lambda m: f"“{LABELS['score.metric']}” to {_metrics(m[1])}"),
    (rf"\b({_KEYS})\b", lambda m: f"“{LABELS[m[1]]}”"),
    (r'"(\w+)"', lambda m: f"“{_VALUES[m[1]]}”" if m[1] in _VALUES else m[0]),
]


def in_form_words(message: str) -> str:
    """With the form's labels for keys and values. The organizer's own “quoted” text stays."""
    quoted = iter(re.findall("“[^”]*”", message))
    message = re.sub("“[^”]*”", "\0", message.replace("\0", ""))
    for pattern, reword in _REWORDINGS:
        message = re.sub(pattern, reword, message)
    return re.sub("\0", lambda _: next(quoted), message)


def _metrics(names: str) -> str:
    return re.sub(r"\w+", lambda m: METRICS[m[0]].label if m[0] in METRICS else m[0], names)
