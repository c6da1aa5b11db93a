"""The mean cost of labels, from a table of costs by actual and predicted class."""

import numpy as np

from scoring.arrays import Floats, Values
from scoring.metrics.class_keys import Costs
from scoring.metrics.metric import Metric


def row_costs(outcome: Values, predicted: Values, costs: Floats) -> Floats:
    """costs[y, p]."""
    return np.asarray(costs[outcome, predicted])


class CostMetric(Metric):
    @property
    def costs(self) -> Floats:
        """By actual and then predicted class, from `score.costs`."""
        return np.asarray(self.arguments["costs"][:-1, :-1])

    def least_losses(self, outcome: Values) -> Floats:
        """The cheapest answer's cost. A class that the training rows lack costs nothing."""
        return np.asarray(np.append(self.costs.min(axis=1), 0)[outcome])

    @property
    def stake(self) -> float:
        """That of the dearest kind of mistake."""
        return float(np.ptp(self.costs, axis=1).max())

    @property
    def sure_score(self) -> float:
        """The cost of an answer such as doing nothing, which is the same for every class."""
        return float(next(iter(self.costs[0, np.ptp(self.costs, axis=0) == 0]), np.nan))

    def labels_for(self, chances: Floats) -> Values:
        """The class with the least expected cost."""
        return np.asarray((chances @ self.costs).argmin(axis=1))


METRICS = (
    CostMetric(
        "cost",
        "mean cost",
        "mean cost of the answers",
        "label",
        row_costs,
        capped=True,
        bounded=True,
        likeliest_is_best=False,
        takes=Costs,
        when="When you can say what each kind of mistake costs.",
    ),
)
