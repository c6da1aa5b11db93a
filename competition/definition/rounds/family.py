"""A whole's rounds, and what ties each to the whole and to the round before."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import dropwhile, takewhile

from django.utils import timezone

from competition.core.errors import Conflict, Refusal
from competition.core.jobs import latest_job
from competition.core.models import Job, subject_of
from competition.core.web import when
from competition.definition.models import Competition, State
from competition.definition.uploaded_outcomes import uploaded_to
from scoring.errors import BadInput
from scoring.spec.moments import Moment
from scoring.splits.later import not_superseded
from scoring.splits.layout import UPLOADED


@dataclass(frozen=True)
class ListedRound:
    """What the class may know of a round, even before it opens."""

    name: str
    slug: str
    state: State
    after: Moment | None
    until: Moment | None
    opens: datetime | None
    closes: datetime | None
    reveals: datetime | None


def rounds_of(whole: Competition) -> list[Competition]:
    """In order. An ordinary competition has none, and costs no query."""
    if not whole.has_rounds:
        return []
    found = {one.round_name: one for one in whole.rounds.exclude(solution=None)}
    for one in found.values():
        one.course = whole.course
    return [found[one.name] for one in whole.spec.rounds if one.name in found]


def listed_rounds(whole: Competition) -> list[ListedRound]:
    return [
        ListedRound(
            one.round_name,
            one.slug,
            one.state,
            one.spec.split.after,
            one.spec.split.until,
            one.opens,
            one.deadline,
            one.reveals,
        )
        for one in rounds_of(whole)
    ]


def rounds_before(competition: Competition) -> list[Competition]:
    rounds = rounds_of(competition.whole) if competition.whole else []
    return list(takewhile(lambda one: one != competition, rounds))


def rounds_after(competition: Competition) -> list[Competition]:
    rounds = rounds_of(competition.whole) if competition.whole else []
    return list(dropwhile(lambda one: one != competition, rounds))[1:]


def round_before(competition: Competition) -> Competition | None:
    return next(reversed(rounds_before(competition)), None)


def latest_corrections(competitions: Iterable[Competition]) -> dict[str, str]:
    """The corrected outcomes by row, where each one's word takes the place of those before it."""
    corrections: dict[str, str] = {}
    for one in competitions:
        corrections = not_superseded(corrections, uploaded_to(one)) if corrections else {}
        corrections |= one.solution.corrections if one.solution else {}
    return corrections


def corrections_for(draft: Competition) -> dict[str, str]:
    """A round's own, and those of the rounds before, each of which has its forerunners' too."""
    return latest_corrections([draft, *rounds_before(draft)])


def is_being_rescored(competition: Competition) -> bool:
    """A whole and its rounds take turns, since a rescore of one may change the others."""
    whole = competition.whole or competition
    subjects = [subject_of(one) for one in (whole, *rounds_of(whole))]
    return Job.objects.filter(kind="rescore", status="queued", subject__in=subjects).exists()


def lacks_earlier_outcomes(competition: Competition) -> bool:
    """Whether outcomes were corrected or uploaded in an earlier round since its split was made."""
    if competition.solution and corrections_for(competition) != competition.solution.corrections:
        return True
    if not competition.spec.split.outcomes_later:
        return False
    due, own = uploaded_to(*rounds_before(competition)), uploaded_to(competition)
    if due is None or own is None:
        return due is not None
    due = due.drop(columns=UPLOADED)
    return bool((due.notna() & (due != own.reindex_like(due)).fillna(True)).any(axis=None))


def why_it_waits(competition: Competition) -> str | None:
    """Why a round can't leave its draft yet."""
    whole, before = competition.whole, round_before(competition)
    if whole is None:
        return None
    if not whole.published or competition not in rounds_of(whole):
        return f"It is a round of “{whole.title}”. Open that first."
    if before and not before.revealed:
        return f"It opens after the reveal of “{before.round_name}”, whose outcomes it trains on."
    preparing = latest_job("prepare", competition)
    busy = (preparing and preparing.status != "done") or (before and is_being_rescored(competition))
    if busy or lacks_earlier_outcomes(competition):
        return "Its training rows have yet to take in the latest outcomes of earlier rounds."
    end = competition.deadline or competition.reveals
    if before and end and end <= timezone.now():
        return f"It was to end on {when(end)}, which has passed. Give it later times."
    return None


@contextmanager
def naming_round(name: str) -> Iterator[None]:
    """Say in which round a problem arose."""
    try:
        yield
    except BadInput as error:
        problems = (f"In round “{name}”: {one.replace('split.', '')}" for one in error.problems)
        raise BadInput(*problems) from None
    except Refusal as refusal:
        raise Conflict(f"In round “{name}”: {refusal}") from None


def require_no_rounds(competition: Competition) -> None:
    """Refuse, for a whole, what only its rounds can do."""
    if competition.has_rounds:
        rounds = rounds_of(competition)
        current = [one for one in rounds if not one.revealed][:1] or rounds[-1:]
        such_as = "".join(f", such as “{one.slug}”" for one in current)
        raise Conflict(f"“{competition.title}” is made of rounds. Do that in one of them{such_as}.")
