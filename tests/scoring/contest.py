"""A small competition whose entries are made from arrays of predictions."""

import numpy as np

from benchmarks.encodings import encoding_for, target_of
from scoring.inference.boards import final_board, public_board
from scoring.inference.entries import BoardConfig, Entry, FinalEntry
from scoring.inference.similarity import sketch
from scoring.inference.tally import Part, tally


class Contest:
    def __init__(self, public=100, private=100, metric="mse", rows_per_unit=1, seed=0, **setting):
        self.rng = np.random.default_rng(seed)
        self.setting = BoardConfig(target_of(metric).metric, "country", 7, **setting)
        self.encoding = encoding_for(metric)
        self.units = np.repeat(np.arange(public + private), rows_per_unit)
        self.is_public = self.units < public
        self.truth = self.noise(1.5)
        self.outcome = self.truth + self.noise(1)

    def noise(self, sd):
        return self.rng.normal(0, sd, self.units[-1] + 1)[self.units]

    def model(self, sd):
        return self.truth + self.noise(sd)

    def encode(self, numbers):
        return self.encoding.predictions(numbers)

    def tally(self, numbers, rows=None):
        rows = np.flatnonzero(self.is_public if rows is None else rows)
        metric, outcome = self.setting.metric, self.encoding.outcomes(self.outcome)
        return tally(metric, Part.of(rows, outcome, self.units), self.encode(numbers))

    def entry(self, key, numbers, first=None, submissions=0, public_rank=None):
        private = ~self.is_public
        summary = sketch(self.encode(numbers))
        return FinalEntry(
            Entry(key, f"Team {key}", summary, self.tally(numbers), submissions),
            self.tally(numbers, private) if private.any() else None,
            self.tally(numbers, self.units >= 0),
            None if first is None else (self.tally(first), self.tally(first, private)),
            public_rank=public_rank,
        )

    def entries(self, files, sign=1):
        return [self.entry(sign * (key + 1), numbers) for key, numbers in enumerate(files)]

    def public(self, teams, references=()):
        sides = (self.entries(teams), self.entries(references, -1))
        return public_board(*([final.entry for final in side] for side in sides), self.setting)

    def final(self, teams, references=()):
        return final_board(self.entries(teams), self.entries(references, -1), self.setting)


def kinds(flagged):
    return [flag.kind for flag in flagged.flags]


def by_key(board):
    return {row.key: row for row in board.rows}
