"""What a set of rules would do to the class: the spread of marks, and how much of it is luck."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from competition.leaderboard.grades.book import Gradebook
from scoring.grading.marks import round_points
from scoring.grading.redraws import Luck, luck

BARS = 10


@dataclass(frozen=True)
class Share:
    """The students whose marks lie from `low` to `high`."""

    low: float
    high: float
    students: int


def spread_of(book: Gradebook) -> list[Share]:
    """Best first. Many different marks are put in equal steps."""
    points = [grade.points for grade in book.grades if grade.points is not None]
    if len(counts := Counter(points)) <= BARS:
        return [Share(mark, mark, counts[mark]) for mark in sorted(counts, reverse=True)]
    # In hundredths, so that no mark lies between two steps or in both.
    hundredths = np.rint(np.array(points) * 100)
    edges = np.unique(np.rint(np.linspace(0, max(hundredths.max(), book.possible * 100), BARS + 1)))
    highs = [*(edges[1:-1] - 1).tolist(), edges[-1].item()]
    steps = zip(edges.tolist(), highs, np.histogram(hundredths, edges)[0].tolist(), strict=False)
    return [Share(round_points(low / 100), round_points(high / 100), n) for low, high, n in steps][
        ::-1
    ]


def luck_of(book: Gradebook) -> Luck | None:
    """None where no mark depends on a score."""
    if not book.goes_by_score:
        return None
    sizes = Counter(grade.key for grade in book.grades)
    return luck([one.rule for one in book.rules], book.cutoffs, sizes, book.competition.seed)
