"""How Python and R differ beyond their templates, and how organizers' text stays text in them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.utils.safestring import SafeString

Text = str | Sequence[str | int]


class Language(NamedTuple):
    name: str  # in its templates' names
    quote: Callable[[Text], str]
    indent: str
    marks: dict[str, str]  # what starts text, starts and ends code, and gives an argument

    def literal(self, value: Text) -> SafeString:
        return SafeString(self.quote(value))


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


PYTHON = Language(
    "python",
    for_python,
    "    ",
    {"text": "# %% markdown\n", "code": "# %% code\n", "end": "", "is": "="},
)
R = Language("r", for_r, "  ", {"text": "", "code": "```{r}\n", "end": "```\n", "is": " = "})
