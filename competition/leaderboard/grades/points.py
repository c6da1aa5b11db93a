"""The points that an organizer gives for reaching each reference model."""

from collections.abc import Mapping, Sequence

from django import forms
from django.db import transaction
from django.http import QueryDict

from competition.core import audit
from competition.core.errors import Conflict
from competition.core.stale_forms import edited, remember_initial
from competition.courses.models import User
from competition.definition.actions import locked
from competition.definition.models import Competition
from competition.leaderboard.models import ReferencePoints
from scoring.metrics import CENTRE_NAMES

Points = Mapping[str, float]  # by the reference's name

NO_POINTS_PER_TEAM = (
    "This competition has no points. Each team has its own split, so one team's training rows are "
    "another's hidden ones, and their scores can't fairly be compared."
)


def plain(points: float) -> float:
    """5 rather than 5.0, and 0.3 for 0.1 + 0.2."""
    points = round(points, 2)
    return points if points % 1 else int(points)


def saved_points(competition: Competition, references: Sequence[str]) -> Points:
    saved = dict(competition.reference_points.values_list("reference", "points"))
    # A rescore can turn the training mean into the median, which keeps its points.
    for name in CENTRE_NAMES.keys() & saved.keys():
        saved.setdefault(competition.metric.centre_name, saved[name])
    return {name: points for name, points in saved.items() if name in references}


@transaction.atomic
def set_points(*, actor: User, competition: Competition, points: Points) -> None:
    """Replace the points that reaching each reference model earns."""
    competition = locked(competition)
    if competition.per_team:
        raise Conflict(NO_POINTS_PER_TEAM)
    before = dict(competition.reference_points.values_list("reference", "points"))
    competition.reference_points.all().delete()
    ReferencePoints.objects.bulk_create(
        ReferencePoints(competition=competition, reference=name, points=worth)
        for name, worth in points.items()
    )
    listed = ", ".join(f"{plain(worth)} for “{name}”" for name, worth in points.items())
    changes = {name: (before.get(name), points.get(name)) for name in {**before, **points}}
    text = f"Set the points: {listed or 'none'}."
    audit.record(actor=actor, subject=competition, text=text, changes=changes)


class PointsForm(forms.Form):
    def __init__(self, data: QueryDict | None, references: Sequence[str], saved: Points) -> None:
        super().__init__(data)
        self.saved = saved
        self.names = {f"points_{place}": name for place, name in enumerate(references)}
        for field, name in self.names.items():
            self.fields[field] = forms.DecimalField(
                label=name,
                required=False,
                min_value=0,
                max_value=1000,
                decimal_places=2,
                initial=plain(saved[name]) if name in saved else None,
            )
        remember_initial(self)

    def points(self) -> Points:
        """Those that are saved now, with this form's changes."""
        given = {**self.saved, **{self.names[field]: new for field, new in edited(self).items()}}
        return {name: float(worth) for name, worth in given.items() if worth is not None}
