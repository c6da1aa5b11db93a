"""What changes to a competition or a team mean for its refits, and they for the changes."""

from django.db.models import QuerySet

from competition.core.errors import Conflict
from competition.definition.folds import splits_under
from competition.definition.models import Competition
from competition.refits.models import Refit
from competition.submissions.models import Team


def _of_the_class(competition: Competition) -> QuerySet[Refit]:
    """Students' refits that stand or may yet, practice included."""
    trials = competition.sent_refits.filter(practice=True, author__is_organizer=True)
    return competition.sent_refits.exclude(status="rejected").exclude(pk__in=trials)


def class_has_refits(competition: Competition, **_: object) -> bool:
    return _of_the_class(competition).exists()


def delete_refits(competition: Competition, **_: object) -> None:
    """For a new split. Only organizers' trials and rejected files can be there."""
    competition.sent_refits.all().delete()


def check_new_count(competition: Competition, asked: int | None, **_: object) -> None:
    """Turning refits off keeps them. Another number of splits would leave them incomparable."""
    splits = splits_under(competition.solution, asked) if competition.solution else 0
    if not splits:
        return
    if other := _of_the_class(competition).exclude(splits=splits).first():
        raise Conflict(
            f"Nothing was saved: the class has sent refits on {other.splits} splits, so "
            f"rules.refits can only be {other.splits}, or 0 to turn refits off."
        )
    competition.sent_refits.exclude(splits=splits).exclude(status="rejected").delete()


def share_refits(source: Team, target: Team, merging: bool, **_: object) -> None:
    """A merge unites two teams' refits, and whoever leaves takes a copy."""
    target.sent_refits.add(*source.sent_refits.values_list("pk", flat=True))
    if merging:  # a former organizer's trials may hold the solution
        target.sent_refits.remove(*target.sent_refits.filter(practice=True))
