"""Parameters that name classes: the positive one, their order, and a table of costs."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from scoring.errors import BadInput
from scoring.metrics.metric import OutcomeProfile, Parameters
from scoring.wording import joined, listed

LARGEST_COST = 1e12
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")


def _as_text(value: Any) -> Any:
    """TOML's 1, 1.0 and true name classes too."""
    return str(value).removesuffix(".0") if isinstance(value, int | float) else value


ClassName = Annotated[str, BeforeValidator(_as_text), Field(max_length=1_000)]
Cost = Annotated[float, Field(ge=-LARGEST_COST, le=LARGEST_COST)]


def _code(name: str, classes: Sequence[str]) -> int | None:
    if name in classes:
        return classes.index(name)
    alike = [at for at, own in enumerate(classes) if own.casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def _unknown(key: str, name: str, classes: Sequence[str]) -> BadInput:
    return BadInput(f"score.{key} names “{name}”, but the classes are {listed(classes)}.")


class PositiveClass(Parameters):
    positive: ClassName | None = Field(
        None,
        title="The class to find",
        description="Usually the rare one. Of two classes, it is the second unless you say.",
        json_schema_extra={"input": "class"},
    )

    def arguments(self, classes: Sequence[str]) -> Mapping[str, Any]:
        """The positive class's code."""
        if self.positive is None:
            if classes and len(classes) != 2:
                raise BadInput(f"Set score.positive to one of {listed(classes, 'or')}.")
            return {}
        if (code := _code(self.positive, classes)) is None:
            raise _unknown("positive", self.positive, classes)
        return {"positive": code}

    def traits(self) -> Mapping[str, Any]:
        """A class that was chosen needs no warning about the default."""
        return {} if self.positive is None else {"caution": lambda _: ""}

    def in_words(self, classes: Sequence[str]) -> str:
        """Which class is scored."""
        name = self.positive or (classes[-1] if classes else "")
        return f"The class to find is {name}."


class PositiveOfTwo(PositiveClass):
    def check(self, classes: Sequence[str]) -> None:
        """More classes are the metric's to refuse, and naming one wouldn't help."""
        if len(classes) == 2:
            super().check(classes)


def second_is_common(outcome: OutcomeProfile) -> str:
    """A warning where the positive class by default is the common one, as with fraud and ok."""
    if len(outcome.classes) != 2:
        return ""
    (first, few), (second, many) = outcome.classes.items()
    return (
        f"Unless you choose “{first}” as the class to find, this scores finding “{second}”, "
        "which is the common class."
    ) * (many > 2 * few)


class ClassOrder(Parameters):
    order: Annotated[list[ClassName], Field(max_length=1_000)] | None = Field(
        None,
        title="The classes in order",
        description="From lowest to highest, such as low, medium, high. Numbers need no list.",
    )

    def arguments(self, classes: Sequence[str]) -> Mapping[str, Any]:
        """Each class's place in the order."""
        if not self.order:
            if not _in_order(classes):
                raise BadInput(
                    f"The classes {listed(classes)} have no evident order. "
                    "List them from lowest to highest in score.order."
                )
            return {}
        codes = [_code(name, classes) for name in self.order]
        for code, name in enumerate(classes):
            if codes.count(code) != 1:
                raise BadInput(f"score.order must list the class “{name}” once.")
        return {"places": np.array([codes.index(code) for code in range(len(classes))])}

    def in_words(self, classes: Sequence[str]) -> str:
        """The order, unless it is the evident one."""
        return f"Their order is {', '.join(self.order)}." if self.order else ""


def _in_order(classes: Sequence[str]) -> bool:
    """Whether sorting is right for them: 1 to 5, A to F, “2 fair” and “3 good”, grade9, grade10."""
    stems = {re.split(r"\d", name)[0] if re.search(r"\d", name) else name for name in classes}
    return (
        len(classes) < 3
        or len(stems) == 1
        or all(map(_NUMBER.fullmatch, classes))
        or (all(len(name) == 1 for name in classes) and _is_a_scale("".join(classes).lower()))
    )


def _is_a_scale(letters: str) -> bool:
    """Grades, or a run of the alphabet. Initials such as L, M and H don't sort into their order."""
    return set(letters) <= set("abcdefg") or letters in ascii_lowercase


class Costs(Parameters):
    costs: dict[str, dict[str, Cost]] = Field(
        title="The cost of each answer",
        description="By actual class, then by predicted class. A gain is a negative cost.",
        json_schema_extra={"input": "class_grid"},
    )

    def arguments(self, classes: Sequence[str]) -> Mapping[str, Any]:
        """The costs by class code, with a last row and column of zeros for the code -1."""
        table = np.zeros((len(classes) + 1, len(classes) + 1))
        names = {name for actual, row in self.costs.items() for name in (actual, *row)}
        codes = {name: _code(name, classes) for name in names}
        for actual, row in self.costs.items():
            for said, cost in row.items():
                if codes[actual] is not None and codes[said] is not None:
                    table[codes[actual], codes[said]] = cost
        return {"costs": table}

    def in_words(self, classes: Sequence[str]) -> str:
        """The whole table."""
        costs = [
            f"{cost:,.12g} for answering {said} when it is {actual}".replace("-", "−", cost < 0)
            for actual, row in self.costs.items()
            for said, cost in row.items()
            if cost
        ]
        rest = " Any other answer costs 0." * (len(costs) < len(classes) ** 2)
        return f"The cost is {joined(costs)}.{rest}" if costs else ""

    def check(self, classes: Sequence[str]) -> None:
        """A misspelt class would silently cost nothing."""
        for actual, row in self.costs.items():
            for name in (actual, *row):
                if _code(name, classes) is None:
                    raise _unknown("costs", name, classes)
        if not np.ptp(self.arguments(classes)["costs"][:, :-1], axis=1).any():
            raise BadInput("With these score.costs, every prediction costs the same.")
