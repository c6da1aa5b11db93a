"""A method's settings, such as k = 5: read from JSON or as people type them, and shown again."""

import json
import re
from collections.abc import Iterable

from pydantic import JsonValue

from competition.core.errors import Refusal

Settings = dict[str, JsonValue]

MAX_LENGTH = 1000
MAX_SETTINGS = 20
MAX_NAME = 60
MAX_DEPTH = 3  # the object, a list in it, and a list in that
EXAMPLE = 'Write settings as k = 5, scale = true, or as the JSON object {"k": 5}.'
_WORDS: Settings = {"true": True, "false": False, "null": None, "none": None}
_QUOTES = str.maketrans("“”‘’−", "\"\"''-")
# What is quoted or bracketed is passed over, so that a name inside it starts no setting.
_PIECE = re.compile(
    r"""(?<![^\s,;])["']?(?P<name>[^\W\d][\w.-]*)["']?\s*(?:=|<-|:(?![:/]))"""
    r"""|"[^"]*"|'[^']*'|(?P<opens>[\[({])|(?P<closes>[\])}])"""
)


def read_settings(text: str) -> Settings:
    """From a JSON object or from `k = 5, scale = true`, in order of name. Raises a `Refusal`."""
    if len(text) > MAX_LENGTH:
        raise Refusal(f"Settings are up to {MAX_LENGTH:,} characters.")
    text = text.strip()
    try:
        found = json.loads(text, object_pairs_hook=_named_once)
    except (ValueError, RecursionError):
        found = _typed(text[1:-1] if text[:1] + text[-1:] == "{}" else text)
    if not isinstance(found, dict):
        raise Refusal(EXAMPLE)
    if len(found) > MAX_SETTINGS:
        raise Refusal(f"A method has up to {MAX_SETTINGS} settings.")
    if not all(0 < len(name) <= MAX_NAME for name in found):
        raise Refusal(f"A setting's name has 1 to {MAX_NAME} characters.")
    return {_text(name): _checked(value, 1) for name, value in sorted(found.items())}


def settings_text(settings: Settings) -> str:
    """As `k = 5, scale = true`. PostgreSQL keeps no order of names, so they are sorted."""
    return ", ".join(f"{name} = {value_text(settings[name])}" for name in sorted(settings))


def value_text(value: JsonValue) -> str:
    """A word stands bare, unless it would then be read as something else."""
    if isinstance(value, str) and value.isidentifier() and value.lower() not in _WORDS:
        return value
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _named_once(pairs: Iterable[tuple[str, JsonValue]]) -> Settings:
    found: Settings = {}
    for name, value in pairs:
        if name in found:
            raise Refusal(f"The setting {name[:MAX_NAME]!r} is given twice.")
        found[name] = value
    return found


def _typed(text: str) -> Settings:
    text, depth, names = text.translate(_QUOTES).strip(), 0, []
    for piece in _PIECE.finditer(text):
        depth += bool(piece["opens"]) - bool(piece["closes"])
        if piece["name"] and not depth:
            names.append(piece)
    if not text:
        return {}
    if depth or not names or names[0].start():
        raise Refusal(EXAMPLE)
    ends = [*(name.start() for name in names[1:]), len(text)]
    return _named_once(
        (name["name"], _value(text[name.end() : end].strip(" \t\r\n,;")))
        for name, end in zip(names, ends, strict=True)
    )


def _value(text: str) -> JsonValue:
    if not text:
        raise Refusal(f"A setting has no value. {EXAMPLE}")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise Refusal(f"{text} could be read two ways. Use a decimal point, or no comma.")
    if re.fullmatch(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?", text):
        return int(text) if text.lstrip("+-").isdecimal() else float(text.replace(",", "."))
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if quoted := re.fullmatch(r"'([^']*)'", text):
        return quoted[1]
    try:
        value: JsonValue = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        if re.search(r"[,;]", text) and text[-1] not in ")]}":
            raise Refusal(f"{text[:40]!r} is more than one value. {EXAMPLE}") from None
        return text
    return value


def _checked(value: JsonValue, depth: int) -> JsonValue:
    if isinstance(value, list | dict) and depth >= MAX_DEPTH:
        raise Refusal("A setting can be a list of lists, and is nested no deeper.")
    if isinstance(value, list):
        return [_checked(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_text(name): _checked(item, depth + 1) for name, item in value.items()}
    if isinstance(value, str):
        return _text(value)
    if value is not None and not abs(value) < 1e100:
        raise Refusal("A number in the settings must be finite, and below 1e100.")
    # 5.0 and 5 are one setting.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _text(text: str) -> str:
    if re.search(r"[\x00\ud800-\udfff]", text):
        raise Refusal("Settings must be plain text.")
    return text
