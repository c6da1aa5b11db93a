"""What the boards are built from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from scoring.arrays import Floats
from scoring.inference.flags import Flag
from scoring.inference.tally import Tally
from scoring.metrics import Metric

Sketched = tuple[Floats, Tally]  # a sketch of some predictions, and their tally on one part


@dataclass(frozen=True)
class BoardConfig:
    metric: Metric
    unit: str
    seed: int
    feedback: Literal["score", "ladder", "blind"] = "score"
    supplied_division: bool = False  # the organizer, not chance, chose which rows are public
    public_first: bool = False  # the public period ends before the private one starts
    weighted: bool = False  # the rows have weights
    constant: float | None = None  # the `constant_loss`, by which extreme scores are judged
    # By name, each score that is shown beside the ranked one, with its own `constant`.
    also: Mapping[str, tuple[Metric, float | None]] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Entry:
    key: int  # positive for a team, negative for a reference model
    name: str
    sketch: Floats
    public: Tally
    submissions: int = 0
    risk: Flag | None = None
    # An organizer's own predictions. They may have been tuned on any hidden row, so no flag rests
    # on them.
    benchmark: bool = False


@dataclass(frozen=True)
class FinalEntry:
    entry: Entry
    private: Tally | None
    overall: Tally
    first: tuple[Tally, Tally] | None = None  # public and private, unless it is the entry itself
    public_rank: int | None = None
    chosen: Floats | None = None  # its `chosen_losses`
    early: tuple[Tally, Tally] | None = None  # as `first`, for its `early_look`
