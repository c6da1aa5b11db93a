"""Opening each round in its turn. A reveal prompts it, and the sweep tries again."""

from contextlib import suppress

from django.db import transaction

from competition.core.errors import Conflict, NotFound
from competition.core.jobs import latest_job
from competition.definition import actions, states
from competition.definition.handouts import start_leak_check
from competition.definition.models import Competition
from competition.definition.rounds.family import (
    corrections_for,
    is_being_rescored,
    lacks_earlier_outcomes,
    rounds_before,
    rounds_of,
    why_it_waits,
)
from competition.definition.uploaded_outcomes import copy_uploaded
from scoring.leaks import Leak, earlier


def subject_of_leak(leak: Leak) -> tuple[str, ...]:
    """The same for one leak in every round, though its numbers differ."""
    source = leak.message.partition("”")[0] if leak.kind == earlier.KIND else ""
    return (leak.kind, source, *leak.columns)


def open_next_round(competition: Competition, **_: object) -> None:
    """Take whichever step is due in a whole, given it or one of its rounds."""
    if competition.whole_id or competition.has_rounds:
        with suppress(Conflict, NotFound):  # the whole's Manage page says what a round waits for
            _advance(competition.whole_id or competition.pk)


def open_due_rounds() -> None:
    running = Competition.objects.filter(published=True, revealed_at=None, rounds__isnull=False)
    for whole in running.distinct():
        open_next_round(whole)


def _advance(pk: int) -> None:
    whole = Competition.objects.filter(pk=pk, published=True, revealed_at=None).first()
    if not whole or not whole.solution or not (rounds := rounds_of(whole)):
        return
    accepted = set(map(subject_of_leak, whole.solution.leaks))
    current = next((one for one in rounds if not one.revealed), None)
    if current is None:
        with transaction.atomic():
            if not (whole := actions.locked(whole)).revealed:
                states.mark_revealed(actor=None, competition=whole, ended=0)
    elif not current.published and _is_up_to_date(current) and not why_it_waits(current):
        # A leak that has arisen since the whole was opened waits for an organizer.
        solution = current.solutions.filter(pk=current.solution_id or 0).first()
        leaks = enumerate(solution.leaks if solution else [])
        accept = [str(place) for place, leak in leaks if subject_of_leak(leak) in accepted]
        seen = states.preview_version(solution) if solution else None
        states.open_draft(actor=None, competition=current, accept=accept, seen=seen)


def _is_up_to_date(current: Competition) -> bool:
    """Starts the jobs that renew its training rows and its leaks, but never one that has failed."""
    if lacks_earlier_outcomes(current):
        with transaction.atomic():
            fresh = actions.locked(current)
            if not (fresh.published or actions.unfinished_split(fresh) or is_being_rescored(fresh)):
                copy_uploaded(rounds_before(fresh), fresh)
                actions.start_preparing(None, fresh, fresh.spec, fresh.seed, corrections_for(fresh))
        current.refresh_from_db()  # a quick job has ended by now
    if actions.unfinished_split(current):
        return False
    if (check := latest_job("check_leaks", current)) and check.problems:
        return False
    check = start_leak_check(current)
    return not check or check.status == "done"
