"""Preparing a whole's rounds along with it, and switching to them all at once."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd
from django.db import transaction

from competition.core import audit
from competition.core.models import Job, subject_of
from competition.courses.models import User
from competition.definition import actions
from competition.definition.editing import adopt_split
from competition.definition.models import Competition, Solution
from competition.definition.rounds.family import naming_round
from competition.definition.rounds.opening import subject_of_leak
from scoring.spec import Spec
from scoring.splits import make_split


def seed_of_round(seed: int, place: int) -> int:
    """Its own, so that one round's ids and order say nothing of another's."""
    return (seed + place + 1) % 2**63


def check_rounds(table: pd.DataFrame, spec: Spec, seed: int) -> None:
    """Raise BadInput for a round that can't be scored, before any model is fitted."""
    for place, one in enumerate(spec.rounds):
        with naming_round(one.name):
            make_split(table, spec.of_round(place), seed_of_round(seed, place))


def prepare_rounds(
    whole: Solution, seed: int, prepare: Callable[[Competition, Spec, int, int], Solution]
) -> list[Solution]:
    """A solution for each round. The whole's gets their leaks, so that each is accepted once."""
    solutions, competition = [], whole.competition
    for place, one in enumerate(whole.spec.rounds):
        spec, own_seed = whole.spec.of_round(place), seed_of_round(seed, place)
        found = competition.rounds.filter(round_name=one.name).first()
        if found is None:
            found = Competition(whole=competition, round_name=one.name, seed=own_seed)
            found.course, found.table = competition.course, competition.table
            with transaction.atomic():
                actions.save_definition(found, spec)
        found.table = competition.table
        with naming_round(one.name):
            solutions.append(prepare(found, spec, own_seed, place))
        known = set(map(subject_of_leak, whole.leaks))
        whole.leaks += [
            replace(leak, message=f"{leak.message} This is in round “{one.name}”.")
            for leak in solutions[-1].leaks
            if subject_of_leak(leak) not in known
        ]
    whole.save(update_fields=["leaks"])
    return solutions


@transaction.atomic
def adopt_with_rounds(
    *, actor: User | None, solution: Solution, rounds: list[Solution], seed: int
) -> None:
    """Switch a competition and its rounds to their new splits, and drop rounds that it has lost."""
    before = actions.locked(solution.competition).spec
    adopt_split(actor=actor, solution=solution, seed=seed)
    whole = actions.locked(solution.competition)
    for lost in whole.rounds.exclude(pk__in=[one.competition_id for one in rounds]):
        audit.trail(lost).delete()
        Job.objects.filter(subject=subject_of(lost)).delete()
        lost.delete()
    for place, own in enumerate(rounds):
        current = actions.locked(own.competition)
        if before.rounds != whole.spec.rounds or current.solution_id is None:
            actions.save_definition(current, whole.spec.of_round(place))
        adopt_split(actor=actor, solution=own, seed=seed_of_round(seed, place))
