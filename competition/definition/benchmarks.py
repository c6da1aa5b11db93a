"""Benchmarks: reference models that are an organizer's file of predictions, and no model."""

import hashlib
import io
import json
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from competition.core.errors import Conflict
from competition.core.storage import Damaged, open_stored, store
from competition.courses.aliases import skeleton
from competition.courses.models import Membership
from competition.definition.hidden import scored_fields
from competition.definition.models import FIRST_BENCHMARK, Benchmark, Competition, ReferenceFit
from scoring.arrays import Values
from scoring.errors import BadInput
from scoring.inference.evaluation import Hidden
from scoring.predictions.reading import read_predictions
from scoring.splits import Split
from scoring.splits.layout import ID, ROW


def task_digest(split: Split) -> str:
    """Equal for splits that ask for the same outcomes of the same rows, from the same inputs."""
    rows, data = split.test_rows(), split.spec.data
    task = [sorted(data.outcomes), sorted(data.inputs), rows[ID].tolist(), rows[ROW].tolist()]
    return hashlib.sha256(json.dumps(task).encode()).hexdigest()


def fit_of(hidden: Hidden, predicted: Values, **fields: Any) -> ReferenceFit:
    """A reference model's scores, with its predictions stored. It has no solution yet."""
    saved = io.BytesIO()
    np.save(saved, predicted)
    file = store("splits", saved.getvalue())
    return ReferenceFit(predictions_file=file, **fields, **scored_fields(hidden, predicted))


def score_benchmark(benchmark: Benchmark, hidden: Hidden) -> ReferenceFit:
    """Read its file for these hidden rows, or refuse by its name."""
    try:
        with open_stored(benchmark.file, benchmark.file_digest) as file:
            predicted = read_predictions(file.read(), hidden.expected, accepted=True).values
    except (BadInput, Damaged) as error:
        raise Conflict(
            f"The benchmark “{benchmark.name}” can't be scored. {error} "
            "Remove it under Manage, and add it again afterwards."
        ) from None
    position = FIRST_BENCHMARK + benchmark.pk
    return fit_of(hidden, predicted, position=position, reference=benchmark.reference)


def score_benchmarks(
    competition: Competition, split: Split, hidden: Hidden, taken: Collection[str]
) -> Iterator[ReferenceFit]:
    """Those whose predictions are for this split. `taken` has the fitted references' names."""
    benchmarks, looks = list(competition.benchmarks.all()), set(map(skeleton, taken))
    for benchmark in benchmarks:
        if skeleton(benchmark.name) in looks:
            raise Conflict(
                f"A reference model would have the name of the benchmark “{benchmark.name}”. "
                "Rename one of them."
            )
    if benchmarks and split.spec.split.kind != "per_team":
        task = task_digest(split)
        yield from (score_benchmark(one, hidden) for one in benchmarks if one.task == task)


def refuse_alias_of_benchmark(
    instance: Membership, update_fields: Collection[str] | None, **_: object
) -> None:
    """Refuse a new alias that could be taken for a benchmark on one of the course's boards."""
    if update_fields and "alias" in update_fields:
        shown = {"competition__course": instance.course_id, "competition__published": True}
        names = Benchmark.objects.filter(**shown).values_list("name", flat=True)
        if skeleton(instance.alias) in map(skeleton, names):
            raise Conflict(f"“{instance.alias}” is a benchmark's name. Choose another alias.")
