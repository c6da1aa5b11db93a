"""The points that an organizer gives for reaching each reference model."""

from collections.abc import Mapping, Sequence

from django import forms
from django.db import transaction
from django.http import QueryDict

from competition.core import audit
from competition.core.errors import Conflict
from competition.courses.models import User
from competition.definition.actions import locked
from competition.definition.models import Competition
from competition.leaderboard.models import ReferencePoints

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
    saved = competition.reference_points.filter(reference__in=references)
    return dict(saved.values_list("reference", "points"))


@transaction.atomic
def set_points(*, actor: User, competition: Competition, points: Points) -> None:
    competition = locked(competition)
    if competition.per_team:
        raise Conflict(NO_POINTS_PER_TEAM)
    competition.reference_points.all().delete()
    ReferencePoints.objects.bulk_create(
        ReferencePoints(competition=competition, reference=name, points=worth)
        for name, worth in points.items()
    )
    listed = ", ".join(f"{plain(worth)} for “{name}”" for name, worth in points.items())
    audit.record(actor=actor, subject=competition, text=f"Set the points: {listed or 'none'}.")


class PointsForm(forms.Form):
    def __init__(self, data: QueryDict | None, references: Sequence[str], saved: Points) -> None:
        super().__init__(data)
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

    def points(self) -> Points:
        given = self.cleaned_data.items()
        return {self.names[field]: float(worth) for field, worth in given if worth is not None}
