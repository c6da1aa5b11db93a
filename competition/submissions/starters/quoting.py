"""Organizers' text inside generated code, where it must stay text."""

import re
from collections.abc import Sequence

Text = str | Sequence[str | int]


def for_python(value: Text) -> str:
    return repr(value if isinstance(value, str) else list(value))


def for_r(value: Text) -> str:
    if not isinstance(value, str):
        return f"c({', '.join(for_r(str(item)) for item in value)})"
    # knitr and Quarto act on backticks, braces and angle brackets even inside a chunk's strings.
    escaped = re.sub(r'[^ -~]|["\\`{}<>]', lambda found: f"\\U{{{ord(found[0]):x}}}", value)
    return f'"{escaped}"'


def for_markdown(text: str) -> str:
    """On one line, with character references for whatever Markdown, knitr or YAML would act on."""
    line = " ".join(text.split())
    return re.sub(r"[^\w ,.?]|_", lambda found: f"&#{ord(found[0])};", line)
