"""What submissions mean for a new split, and it for them."""

from competition.definition.models import Competition


def class_has_submitted(competition: Competition, **_: object) -> bool:
    return competition.submissions.filter(practice=False).exists()


def delete_trials(competition: Competition, **_: object) -> None:
    """Only organizers can have submitted, and for the split before."""
    competition.submissions.all().delete()
