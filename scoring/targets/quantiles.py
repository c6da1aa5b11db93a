"""Some quantiles of the outcome for each row, in ascending order of their levels."""

import numpy as np

from scoring.arrays import Values
from scoring.predictions.choosing import candidates, prediction_field
from scoring.predictions.fields import Field
from scoring.predictions.values import PredictionFile
from scoring.targets.ranges import RangeTarget, names_level
from scoring.targets.target import Promise, Wording
from scoring.wording import count_of, listed


class Quantiles(RangeTarget):
    title = "Quantiles"

    @property
    def levels(self) -> list[float]:
        return list(self.metric.arguments["quantiles"])

    @property
    def columns(self) -> list[str]:
        return [f"q{level:.10g}" for level in self.levels]

    @property
    def wording(self) -> Wording:
        if len(self.levels) == 1:
            return self._wording("Training quantile", f"Give its {self.levels[0]:.10g} quantile.")
        instruction = f"Give a column for each quantile: {listed(self.columns)}."
        return self._wording("Training quantiles", instruction)

    def read(self, file: PredictionFile) -> Values:
        possible = candidates(file)

        def matching(place: int) -> list[Field]:
            level = self.levels[place]
            named = [field for field in possible if names_level(field.name, level)]
            return named or [f for f in possible if level == 0.5 and f.key == "median"]

        if len(self.levels) == 1 and not matching(0):
            fields = [prediction_field(file, self.outcome, even_text=True, own=self.columns)]
        else:
            example = "It needs one for each quantile, as in sample_submission.csv."
            fields = self._fields(file, matching, example)
        quantiles = np.array([file.numbers(field.cells) for field in fields])
        crossed = (quantiles[1:] < quantiles[:-1]).any(axis=0) & ~file.excused
        if count := int(crossed.sum()):
            file.hints.append(
                f"In {count_of(count, 'row')} the quantiles cross: a lower one is above a higher "
                "one. They were scored as they are. Sorting each row's quantiles can only help."
            )
        return quantiles.T

    def promises(self, outcome: Values, predicted: Values) -> list[Promise]:
        """Each quantile, and the range from the first to the last."""
        found = [
            Promise(level, outcome <= quantile)
            for level, quantile in zip(self.levels, predicted.T, strict=True)
        ]
        if len(self.levels) > 1:
            share = self.levels[-1] - self.levels[0]
            found.append(Promise.of_range(share, outcome, predicted[:, 0], predicted[:, -1]))
        return found
