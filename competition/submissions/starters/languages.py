"""What differs between the starters in Python and in R, beyond their templates."""

from collections.abc import Callable
from typing import NamedTuple

from django.utils.safestring import SafeString

from competition.submissions.starters.quoting import Text, for_python, for_r


class Language(NamedTuple):
    name: str  # in its templates' names
    quote: Callable[[Text], str]
    indent: str
    marks: dict[str, str]  # what starts text, starts and ends code, and gives an argument

    def literal(self, value: Text) -> SafeString:
        return SafeString(self.quote(value))


PYTHON = Language(
    "python",
    for_python,
    "    ",
    {"text": "# %% markdown\n", "code": "# %% code\n", "end": "", "is": "="},
)
R = Language("r", for_r, "  ", {"text": "", "code": "```{r}\n", "end": "```\n", "is": " = "})
