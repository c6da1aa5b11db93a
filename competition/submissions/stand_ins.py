"""What is scored in place of a prediction that came after its row's outcome was uploaded.

It is the team's latest prediction from before that upload, or else the sample submission's. So
every team is scored on the same rows, and a late file changes nothing on the rows that it missed.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from django.db.models import Q, QuerySet

from competition.core.storage import Damaged
from competition.definition.hidden import upload_times
from competition.definition.models import Solution
from competition.submissions.models import AnyUpload, Submission, Upload
from scoring.arrays import Values
from scoring.predictions import Predictions
from scoring.wording import count_of


def rows_too_late(upload: Upload, solution: Solution) -> int:
    """Practice counts for nothing, so it is scored as it is. So is a file for an extra test."""
    if not upload.ranked:
        return 0
    sent = upload.received_at.timestamp()
    return sum(rows for uploaded, rows in solution.facts.uploads if uploaded < sent)


def too_late_hint(rows: int, kind: str) -> str:
    return (
        f"For {count_of(rows, 'row')}, this {kind} came after the outcome was uploaded, so its "
        f"prediction doesn't count. That of your team's latest {kind} from before the outcome "
        "stands in, or with none the constant in sample_submission.csv."
    )


def in_time(
    upload: AnyUpload,
    solution: Solution,
    values: Values,
    of_team: QuerySet[AnyUpload],
    read: Callable[[AnyUpload], Predictions],
    start: int = 0,
) -> Values:
    """Its `values` with the stand-ins. From `start` on, they are test.csv's rows, once or more."""
    times, constant = upload_times(solution.stored_split)
    times = np.append(np.full(start, np.nan), np.tile(times, (len(values) - start) // len(times)))
    late, values = times < upload.received_at.timestamp(), values.copy()
    earlier = of_team.filter(
        status="scored", excluded_because="", received_at__lt=upload.received_at
    )
    if upload.earlier_authors is not None:  # an erased student's files have no author
        earlier = earlier.filter(Q(author__in=upload.earlier_authors) | Q(author=None))
    if isinstance(upload, Submission):  # a repeat is excluded along with what it repeats
        earlier = earlier.filter(Q(repeat_of=None) | Q(repeat_of__excluded_because=""))
    for other in earlier.distinct().order_by("-received_at", "-pk"):
        if (rows := late & (times >= other.received_at.timestamp())).any():
            with suppress(Damaged):  # the next rescore fails that one
                values[rows] = read(other).values[rows]
                late &= ~rows
    values[late] = constant
    return values
