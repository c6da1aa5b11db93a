import json
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from pydantic import Field

from competition.core.models import Revised
from competition.core.shapes import json_field, optional_shape_field, shape_field
from competition.core.storage import load
from competition.courses.models import Course
from competition.definition.facts import Facts
from scoring.arrays import Floats
from scoring.inference.tally import Score
from scoring.leaks import Leak
from scoring.metrics import Metric
from scoring.preview.columns import Column
from scoring.preview.summary import Preview
from scoring.spec import Reference, Rules, Spec
from scoring.spec.rules import in_zone
from scoring.splits import Split
from scoring.tables.opening import SMALL, is_small
from scoring.targets import Target, target_for

AUDIENCES = {"class": "For the class", "after_reveal": "For the class, after the reveal"}
State = Literal["draft", "scheduled", "open", "closed", "revealed"]
FIRST_BENCHMARK = 100  # of the positions among reference models; a benchmark adds its own key


@lru_cache(maxsize=64)
def spec_of(definition: str) -> Spec:
    """From its JSON. Checking that again on each request would cost as much as a query."""
    return Spec.model_validate(json.loads(definition))


@dataclass(frozen=True)
class StoredSplit:
    """All that it takes to read a split. Neither part ever changes, so it is a key for caches."""

    file: str
    definition: str  # as JSON

    @property
    def spec(self) -> Spec:
        return spec_of(self.definition)

    def read(self, split_seed: int | None = None, *, scoring_only: bool = False) -> Split:
        """The whole split or, given a team's seed, that team's own division of it."""
        split = Split.from_parquet(load(self.file), self.spec, scoring_only=scoring_only)
        return split if split_seed is None else split.resplit(split_seed)


class WithSplit(models.Model):
    split_file = models.CharField(max_length=200)
    definition = models.JSONField()  # the Spec that the split was prepared from

    class Meta:
        abstract = True

    @property
    def stored_split(self) -> StoredSplit:
        return StoredSplit(self.split_file, json.dumps(self.definition))

    @cached_property
    def spec(self) -> Spec:
        return self.stored_split.spec


class Table(models.Model):
    """An organizer's table, as it was uploaded."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="tables")
    name = models.CharField(max_length=200)
    file = models.CharField(max_length=200)
    size = models.BigIntegerField()
    rows = models.BigIntegerField(null=True)
    columns = shape_field(list[Column], default=list)  # once it has been read
    uploaded_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def is_small(self) -> bool:
        """Whether it is so little work that a request can do it."""
        alone = not RowFiles.objects.filter(table=self).exists()
        return self.size <= SMALL.upload_bytes and alone and is_small(load(self.file))


class TypedTable(models.Model):
    """A table as the form last read it, which saves the split from reading the file again."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="+")
    reading = models.TextField()  # the JSON of the `Reading` that it was read under
    file = models.CharField(max_length=200)  # Arrow: see `source.py`
    made_at = models.DateTimeField(auto_now_add=True)


class RowFiles(models.Model):
    """The zip that came with a table, and holds a file for each of its rows."""

    table = models.OneToOneField(Table, models.CASCADE, related_name="row_files")
    name = models.CharField(max_length=200)
    file = models.CharField(max_length=200)
    size = models.BigIntegerField()


class Competition(Revised):
    course = models.ForeignKey(Course, models.CASCADE, related_name="competitions")
    slug = models.SlugField(max_length=60, unique=True)
    table = models.ForeignKey(Table, models.RESTRICT, related_name="competitions")
    definition = models.JSONField()  # a Spec, without its seed
    seed = models.BigIntegerField()
    # Switching this one key switches every score and board. Null until the split is prepared.
    solution = models.OneToOneField("Solution", models.SET_NULL, null=True, related_name="+")
    notice = models.TextField(blank=True)  # for the class: why everything was scored again
    # Of a round: the competition whose definition lists it, and its name there.
    whole = models.ForeignKey("self", models.CASCADE, null=True, related_name="rounds")
    round_name = models.CharField(max_length=30, default="")
    published = models.BooleanField(default=False)
    closed_at = models.DateTimeField(null=True)
    revealed_at = models.DateTimeField(null=True)
    received = models.BigIntegerField(default=0)  # submissions that were made to be ranked
    created_at = models.DateTimeField(auto_now_add=True)

    def add_notice(self, text: str) -> None:
        """Earlier notices stay, since a student may not have read them yet."""
        self.notice = f"{text} {self.notice}".strip()

    def get_absolute_url(self) -> str:
        return reverse("overview", args=[self.slug])

    def save(self, *arguments: Any, **options: Any) -> None:
        vars(self).pop("spec", None)  # the definition may have changed
        super().save(*arguments, **options)

    def touch(self) -> None:
        if not (self.whole_id and self.revealed):
            super().touch()
            return
        with transaction.atomic():  # the overall board pools it; the whole comes first, as in locks
            Competition(pk=self.whole_id).touch()
            super().touch()

    @cached_property
    def spec(self) -> Spec:
        return spec_of(json.dumps(self.definition))

    @property
    def has_rounds(self) -> bool:
        return bool(self.definition.get("rounds"))

    @property
    def title(self) -> str:
        return self.spec.title

    @property
    def rules(self) -> Rules:
        return self.spec.rules

    @property
    def metric(self) -> Metric:
        return self.spec.metric

    @property
    def per_team(self) -> bool:
        return self.spec.split.kind == "per_team"

    @property
    def version(self) -> int:
        """Grows with each change that the standings depend on."""
        return self.revision + self.course.revision

    @property
    def opens(self) -> datetime | None:
        return in_zone(self.rules.opens, self.course.zone)

    @property
    def deadline(self) -> datetime | None:
        return self.closed_at or in_zone(self.rules.closes, self.course.zone)

    @property
    def late_until(self) -> datetime | None:
        return in_zone(self.rules.late_until, self.course.zone)

    @property
    def reveals(self) -> datetime | None:
        return in_zone(self.rules.reveals, self.course.zone)

    @property
    def revealed(self) -> bool:
        return self.revealed_at is not None

    @property
    def state(self) -> State:
        now = timezone.now()
        if self.revealed:
            return "revealed"
        if not self.published or self.solution_id is None:
            return "draft"
        if self.closed_at or (self.deadline and self.deadline <= now):
            return "closed"
        return "scheduled" if self.opens and now < self.opens else "open"


class Solution(WithSplit):
    """A prepared split with its metric. It never changes: a correction makes another."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="solutions")
    files = json_field(dict[str, str])  # stored files, by the name that they are downloaded under
    facts = shape_field(Facts)  # its version is that of `preview` and `leaks` too
    corrections = json_field(dict[str, str], default=dict)  # outcomes, by their row in the table
    preview = shape_field(Preview)  # this and `leaks` come from hidden outcomes
    leaks = shape_field(list[Leak])
    # Which handouts `leaks` takes account of. The two are renewed while it is a draft.
    checked_against = models.CharField(max_length=40, default="")
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def target(self) -> Target:
        classes = self.facts.classes_by_outcome or self.facts.classes
        return target_for(self.spec.metric, self.spec.data.outcome, classes)

    @property
    def metric(self) -> Metric:
        return self.target.metric


class Handout(WithSplit):
    """A file that was downloaded while the class could have it.

    It keeps the split that the file came from, past a new split and the competition's deletion.
    """

    course = models.ForeignKey(Course, models.CASCADE, related_name="handouts")
    competition = models.ForeignKey(
        Competition, models.SET_NULL, null=True, related_name="handouts"
    )
    title = models.CharField(max_length=200)  # the competition's, at the time
    name = models.CharField(max_length=200)  # such as train.csv

    class Meta:
        constraints = [models.UniqueConstraint(fields=["split_file", "name"], name="one_handout")]


class Attachment(models.Model):
    """A file that organizers hand out beside the split. A new version is a new row."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=200)
    key = models.CharField(max_length=400)  # the name without its letter case
    file = models.CharField(max_length=200)
    size = models.BigIntegerField()
    audience = models.CharField(max_length=20)  # one of AUDIENCES
    uploaded_at = models.DateTimeField(auto_now_add=True)
    # These three are of the current split.
    checked = models.BooleanField(default=False)
    leaks = shape_field(list[Leak], default=list)
    accepted = models.BooleanField(default=False)

    class Meta:
        ordering = ["key"]
        constraints = [models.UniqueConstraint(fields=["competition", "key"], name="one_of_a_name")]


class KeptRows(WithSplit):
    """The split that a competition had in release 0.1, whose reader took some files differently.

    New splits and clones take their rows and values from it, where today's reading differs.
    """

    competition = models.OneToOneField(Competition, models.CASCADE, related_name="kept_rows")
    corrected_rows = json_field(list[int], default=list)  # whose outcomes in it aren't the file's


class UploadedOutcomes(models.Model):
    """All the outcomes that came after the table, so that a new split or a clone has them too."""

    competition = models.OneToOneField(Competition, models.CASCADE, related_name="+")
    file = models.CharField(max_length=200)  # Parquet: see `scoring.splits.later`


@dataclass(frozen=True)
class StoredScore(Score):
    """With each outcome's own score, standard error and rows, where there are several."""

    by_outcome: Annotated[
        dict[str, tuple[float, float, int]], Field(exclude_if=lambda each: not each)
    ] = field(default_factory=dict, hash=False)


class Scored(models.Model):
    """One set of predictions under one solution: its scores, and tallies to compare it by."""

    solution = models.ForeignKey(Solution, models.CASCADE, related_name="%(class)ss")
    # None where the split lacks the part, or none of its rows has an outcome yet.
    public_score = optional_shape_field(StoredScore, null=True)
    private_score = optional_shape_field(StoredScore, null=True)
    overall_score = optional_shape_field(StoredScore)
    sketch = models.BinaryField()
    public = models.BinaryField(null=True)
    private = models.BinaryField(null=True)
    overall = models.BinaryField()

    class Meta:
        abstract = True

    @staticmethod
    def read_sketch(stored: bytes | memoryview) -> Floats:
        return np.frombuffer(stored, "<f8")


@dataclass(frozen=True)
class BenchmarkReference:
    """What a benchmark has in place of a `Reference`."""

    name: str
    model: Literal["benchmark"]


AnyReference = Reference | BenchmarkReference


class Benchmark(models.Model):
    """An organizer's predictions. Each solution that they fit has a `ReferenceFit` of them."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="benchmarks")
    name = models.CharField(max_length=200)
    file = models.CharField(max_length=200)  # a copy, which outlasts the submission and its author
    file_name = models.CharField(max_length=200)
    file_digest = models.CharField(max_length=64)
    task = models.CharField(max_length=64)  # the `task_digest` of the split that it predicts

    class Meta:
        ordering = ["pk"]

    @property
    def reference(self) -> BenchmarkReference:
        return BenchmarkReference(self.name, "benchmark")


class ReferenceFitQuerySet(models.QuerySet["ReferenceFit"]):
    def fitted(self) -> Self:
        """Those with a model, which can be fitted again. Benchmarks have none."""
        return self.filter(position__lt=FIRST_BENCHMARK)


class ReferenceFit(Scored):
    position = models.PositiveBigIntegerField()
    reference = shape_field(cast(type[AnyReference], AnyReference))
    predictions_file = models.CharField(max_length=200)
    extra_scores = shape_field(dict[str, Score], default=dict)  # by extra test

    objects = ReferenceFitQuerySet.as_manager()

    class Meta:
        ordering = ["position"]

    @property
    def is_benchmark(self) -> bool:
        return self.position >= FIRST_BENCHMARK

    @property
    def name(self) -> str:
        return self.reference.name

    @property
    def fitted_model(self) -> Reference:
        """Of one that is `fitted`."""
        assert isinstance(self.reference, Reference)
        return self.reference

    @property
    def key(self) -> int:
        """On a board. Teams have the positive keys."""
        return -1 - self.position
