"""The axis that scores share. One wild score falls off its end, and doesn't flatten the rest."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def over(cls, scores: Sequence[tuple[float, float]]) -> Self:
        """From scores with their standard errors."""
        if not scores:
            return cls(0, 1)
        values, errors = np.array(scores).T
        # Of the two middle scores, the one with the smaller error is the less likely to be wild.
        order = np.argsort(values)
        middle = min(order[[(len(order) - 1) // 2, len(order) // 2]], key=lambda at: errors[at])
        distances = np.abs(values - values[middle])
        typical = max(np.quantile(distances, 0.5, method="lower"), errors[middle])
        reach = 14 * typical or 5 * abs(values[middle])
        near = distances <= reach if reach else np.full(len(values), True)
        low, high = (values - errors)[near].min(), (values + errors)[near].max()
        margin = (high - low) * 0.04 or abs(high) * 0.1 or 1
        return cls(float(max(low - margin, 0) if low >= 0 else low - margin), float(high + margin))

    @classmethod
    def over_rows(cls, rows: Sequence[Mapping[str, Any]]) -> Self:
        """From those of a board's or a chart's rows that have a score."""
        scored = (row for row in rows if row["score"] is not None)
        return cls.over([(row["score"], row["se"] or 0.0) for row in scored])

    def percent(self, value: float) -> float:
        return round(min(max((value - self.low) / (self.high - self.low), 0), 1) * 100, 2)

    @property
    def ticks(self) -> list[float]:
        rough = (self.high - self.low) / 5
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= rough)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        return [float(f"{count * step:.12g}") for count in range(first, last + 1)]
