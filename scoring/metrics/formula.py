"""A loss that the organizer writes, of the outcome y, the prediction p and numeric columns."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import Field, field_validator

from scoring.arrays import LARGEST, Bools, Floats, Values
from scoring.errors import BadInput
from scoring.metrics.columns import columns_of, with_columns
from scoring.metrics.expressions import FUNCTIONS, parse
from scoring.metrics.fitting import Search
from scoring.metrics.metric import Domain, Metric, Parameters
from scoring.wording import count_of, joined


class Formula(Parameters):
    loss: str = Field(
        title="Loss of one row",
        description="Of the outcome y, the prediction p and numeric columns, with + - * / ^, "
        f"comparisons, and {', '.join(FUNCTIONS)}. Lower is better. Students see it.",
        examples=["max(3 * (y - p), p - y)"],
    )
    label: str | None = Field(
        None, title="Its name", description="For the boards, such as “cost”.", max_length=40
    )

    @field_validator("loss")
    @classmethod
    def readable(cls, loss: str) -> str:
        """Only the listed operations, within the limits of size."""
        if "p" not in parse(loss).names:
            raise ValueError("must use p, the prediction")
        return loss

    @field_validator("label")
    @classmethod
    def one_line(cls, label: str | None) -> str | None:
        """It stands in headings and in files."""
        if label and not label.isprintable():
            raise ValueError("must be one line of plain text")
        return label

    def arguments(self, classes: Sequence[str]) -> Mapping[str, Any]:
        return {"loss": self.loss}

    def traits(self) -> Mapping[str, Any]:
        return {
            "label": (self.label or "").strip() or "loss",
            "meaning": f"mean of {self.loss.strip()}, where y is the outcome and p the prediction "
            "(a row on which that is undefined counts as 1e30)",
            **_shape(self.loss),
        }


def formula_losses(outcome: Values, predicted: Values, loss: str) -> Floats:
    """The formula's value for each row, within ±1e30, and 1e30 where it is undefined.

    It never raises or refuses: which rows those are can depend on private outcomes.
    """
    values = {**columns_of(outcome), "y": np.asarray(outcome), "p": predicted}
    return within_bounds(parse(loss).evaluate(values), worst=LARGEST)


def within_bounds(values: Floats, worst: float) -> Floats:
    """The values kept within ±1e30, with `worst` for those that are NaN or infinite."""
    if values.min() >= -LARGEST and values.max() <= LARGEST:
        return values
    return np.where(np.isfinite(values), values.clip(-LARGEST, LARGEST), worst)


def require_defined(metric: Metric, outcome: Values, predicted: Values, whose: str) -> None:
    """Raises BadInput if a row has no loss. It tells of hidden rows, so it is for organizers."""
    if metric.undefined is None:
        return
    rows = np.flatnonzero(metric.values(outcome, predicted) == metric.undefined)
    if len(rows):
        named = {"y": outcome, "p": predicted, **columns_of(outcome)}
        first = [f"{name} = {np.round(values[rows[0]], 6)}" for name, values in named.items()]
        raise BadInput(
            f"The score is undefined or beyond 1e30 for {whose} on {count_of(len(rows), 'row')}, "
            f"such as where {joined(first)}. Look for a division by zero, or a log or root of a "
            "negative number: max(x, 0.01) in place of x avoids each."
        )


@lru_cache(maxsize=256)
def _shape(loss: str) -> Mapping[str, Any]:
    """What the rules for extreme scores must know of a formula, from trying it on made-up rows."""
    names = tuple(name for name in parse(loss).names if name not in ("y", "p"))
    y = np.tile([0.3, 2.0, 7.0, 40.0, 900.0, 50_000.0], 2)
    outcome = with_columns(y, {name: np.full(len(y), 2.0 + at) for at, name in enumerate(names)})
    sides = np.repeat([1, -1], len(y) // 2)

    def losses(error: float) -> Floats:
        return formula_losses(outcome, y * (1 + sides * error), loss)

    perfect, small, twice, large, huge = map(losses, (0, 0.01, 0.02, 0.9, 1e12))
    return {
        "columns": names,
        "unanchored": bool(np.abs(perfect).max() > 1e-9 or np.min([small, large, huge]) < 0),
        # In doubt it counts as squared, which makes those rules slower to act.
        "squared": not ((small > 0) & (twice < 2.5 * small)).all(),
        "capped": bool(np.abs([small, large, huge]).max() <= 2),
    }


def _never_defined(predicted: Floats, examples: Values, loss: str) -> Bools:
    """The predictions with which the formula is undefined on every one of some training rows."""
    undefined, suspects = np.full(len(predicted), len(examples) > 0), slice(None)
    for at in range(len(examples)):
        undefined[suspects] = formula_losses(examples[[at]], predicted[suspects], loss) >= LARGEST
        if not undefined.any():
            break
        suspects = np.flatnonzero(undefined)  # type: ignore[assignment]
    return undefined


METRICS = (
    Metric(
        "formula",
        "formula",
        "mean of a loss that you write",
        "number",
        formula_losses,
        takes=Formula,
        fitting=Search(),
        domain=Domain(
            _never_defined,
            "a prediction for which the score's formula is undefined or beyond 1e30",
            "Look in the formula for a log or root of a negative number, or a division by zero.",
            earlier="In earlier files too, a row on which it is undefined counts as 1e30.",
        ),
        undefined=LARGEST,
        when="For a cost of your own, such as one where too little is worse than too much.",
    ),
)
