"""The axis that scores share. One wild score falls off its end, and doesn't flatten the rest."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from django.utils.safestring import SafeString

ROOMS = (6, 13, 28)  # characters; board.css shows the labels that the axis has room for


@dataclass(frozen=True)
class AxisMark:
    """What core/axis_mark.html draws of a score. Positions are in percent of the axis's length."""

    at: float
    beyond: str | None  # "left" or "right": the score is off the scale, and has no dot
    low: float
    high: float
    baseline: float | None  # None too where it is off the scale
    grid: list[float]
    dots: SafeString  # a circle for each split's score. A template's loop would be slow.
    dots_below: int  # how many are off the scale
    dots_above: int


class Tick(NamedTuple):
    at: float  # percent
    text: str
    raised: bool = False  # by a line, to clear its neighbor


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
        margin = _margin(low, high, 0.04)
        return cls(float(max(low - margin, 0) if low >= 0 else low - margin), float(high + margin))

    @classmethod
    def over_rows(cls, rows: Sequence[Mapping[str, Any]]) -> Self:
        """From those of a board's or a chart's rows that have a score."""
        scored = [row for row in rows if row["score"] is not None]
        baselines = [(row["baseline"], 0.0) for row in scored if row.get("baseline") is not None]
        scores = [(row["score"], row.get("se") or 0.0) for row in scored] + baselines
        axis = cls.over(scores)
        near = (row.get("split_scores", ()) for row in scored if not axis.beyond(row["score"]))
        if dots := [(x, 0.0) for own in near for x in own if x is not None]:
            spread = cls.over(dots)
            return cls(min(axis.low, spread.low), max(axis.high, spread.high))
        return axis

    @classmethod
    def spanning(cls, values: Sequence[float]) -> Self:
        """One that holds them all, however far apart."""
        low, high = min(values), max(values)
        margin = _margin(low, high, 0.05)
        return cls(low - margin, high + margin)

    def holding(self, *values: float) -> "Axis":
        """Stretched where it has to be."""
        if not any(map(self.beyond, values)):
            return self
        return Axis.spanning([self.low, self.high, *values])

    def beyond(self, value: float) -> int:
        """1 above the axis, -1 below it, and 0 on it."""
        return int(value > self.high) - int(value < self.low)

    def nearest(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def percent(self, value: float) -> float:
        return round((self.nearest(value) - self.low) / (self.high - self.low) * 100, 2)

    def mark(
        self, score: float, se: float, baseline: float | None, by_split: Sequence[float | None] = ()
    ) -> AxisMark:
        """A split's dot has the same height in every row."""
        known = [(split, x) for split, x in enumerate(by_split) if x is not None]
        dots = (
            f'<circle class="dot" cx="{self.percent(x)}%" cy="{20 + split * 37 % 61}%" r="2"/>'
            for split, x in known
            if not self.beyond(x)
        )
        sides = [self.beyond(x) for _, x in known]
        return AxisMark(
            at=self.percent(score),
            beyond={1: "right", -1: "left"}.get(self.beyond(score)),
            low=self.percent(score - se),
            high=self.percent(score + se),
            baseline=None if baseline is None or self.beyond(baseline) else self.percent(baseline),
            grid=[self.percent(tick) for tick in self.ticks],
            dots=SafeString("".join(dots)),
            dots_below=sides.count(-1),
            dots_above=sides.count(1),
        )

    @property
    def labels_by_room(self) -> dict[int, list[Tick]]:
        return {room: self.labels(room) for room in ROOMS}

    def labels(self, room: int) -> list[Tick]:
        """As many ticks as fit along so many characters, and at least the two that give a scale."""
        ticks = [Tick(self.percent(tick), f"{tick:,.10g}") for tick in self.ticks]
        if len(ticks) < 2:
            return ticks
        width = max(len(tick.text) for tick in ticks) + 1
        fitting = ticks[:: math.ceil(width / (room * (ticks[1].at - ticks[0].at) / 100))]
        return fitting if fitting[1:] else [ticks[0], ticks[-1]._replace(raised=True)]

    @property
    def ticks(self) -> list[float]:
        rough = (self.high - self.low) / 5
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= rough)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        return [float(f"{count * step:.12g}") for count in range(first, last + 1)]


def _margin(low: float, high: float, share: float) -> float:
    """Values that differ only by rounding get the axis of a single one."""
    return (high - low) * share if high - low > 1e-9 * abs(high) else abs(high) * 0.1 or 1
