"""Changing a competition's definition."""

import json

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone
from django.utils.crypto import salted_hmac

from competition.core import audit
from competition.core.errors import Conflict, Refusal
from competition.core.models import Job
from competition.core.web import etag_of, when
from competition.courses.models import User
from competition.definition import actions, states
from competition.definition.actions import definition_of, locked
from competition.definition.attachments.actions import check_again
from competition.definition.changes import (
    SCHEDULE,
    Changes,
    changes_between,
    fixed_by_submissions,
    labelled,
    needs_new_split,
    with_changes,
    with_split_of,
)
from competition.definition.handouts import require_safe_to_share
from competition.definition.models import Competition, Solution, Table, UploadedOutcomes
from competition.definition.rounds.family import (
    is_being_rescored,
    latest_corrections,
    naming_round,
    rounds_of,
)
from scoring.spec import Reading, Spec, validate_spec

SETTLED = (*SCHEDULE, "rules.final_entries")  # by the reveal
# For the refits' app, with `competition` and the value `asked`. A receiver may raise a refusal.
refits_changing = Signal()


class DefinitionChanged(Refusal):
    status = 412


def version_of(competition: Competition) -> str:
    """The definition's ETag. It is a keyed hash, so that students can't test seeds against it."""
    # Sorted, since PostgreSQL doesn't keep the order of JSON's keys.
    state = json.dumps([definition_of(competition.spec), competition.seed], sort_keys=True)
    return etag_of(salted_hmac("a definition's version", state, algorithm="sha256").digest())


@transaction.atomic
def redefine(
    *,
    actor: User,
    competition: Competition,
    spec: Spec,
    if_match: str = "*",
    wording_first: bool = True,
    table: Table | None = None,
) -> Job | None:
    """Change a definition. Returns the job that makes a new split, if one is needed.

    Wording and rules change at once. The competition goes on as it is until the job succeeds, and
    is a draft from then on. Without `wording_first`, a change that needs the job saves nothing
    here. `table` is a copy of its own with other files for the rows, and comes with the split.
    """
    competition = locked(competition)
    if if_match.strip() != "*" and version_of(competition) not in if_match:
        raise DefinitionChanged("The definition has changed since you read it. Nothing was saved.")
    actions.require_no_split_in_progress(competition)
    before, after = definition_of(competition.spec), definition_of(spec)
    seed = competition.seed if spec.split.seed is None else spec.split.seed
    changes = _changes(competition, spec, seed)
    if table:
        changes.setdefault("data.files", (spec.data.files, spec.data.files))
    solution = competition.solution
    new_split = solution is None or any(map(needs_new_split, changes))
    _require_allowed(competition, spec, changes, new_split=new_split)
    if "rules.refits" in changes:
        refits_changing.send(Competition, competition=competition, asked=spec.rules.refits)
    corrections = corrections_of(competition)
    actions.discard_failed_split(competition=competition)
    if solution is None:
        _save(actor, competition, spec, seed)
    elif wording_first or not new_split:
        _save(actor, competition, validate_spec(with_split_of(before, after)), competition.seed)
        if "rules.closes" in changes and spec.rules.closes:
            states.follow_schedule(actor=actor, competition=competition)
        states.rules_changed.send(Competition, competition=competition, keys=changes)
        _pass_on_to_rounds(actor, competition, validate_spec(before))
    if not new_split:
        return None
    return actions.start_preparing(actor, competition, spec, seed, corrections, table)


def _pass_on_to_rounds(actor: User, whole: Competition, before: Spec) -> None:
    """Only what has changed, so that a round keeps the rest of its own wording and rules."""
    for place, one in enumerate(rounds_of(whole)):
        old, new = (definition_of(spec.of_round(place)) for spec in (before, whole.spec))
        changes = changes_between(old, new)
        changes = {k: pair for k, pair in changes.items() if not (one.revealed and k in SETTLED)}
        if changes:
            spec = validate_spec(with_changes(definition_of(locked(one).spec), changes))
            with naming_round(one.round_name):
                redefine(actor=actor, competition=one, spec=spec)


@transaction.atomic
def adopt_split(*, actor: User | None, solution: Solution, seed: int) -> None:
    """Switch to a newly prepared split, keeping the wording and rules as they are by now."""
    competition = locked(solution.competition)
    if actions.split_is_fixed(competition):
        raise Conflict("The class submitted while the new split was prepared. Clone it instead.")
    actions.split_replaced.send(Competition, competition=competition)
    if competition.published and competition.handouts.exists():
        with timezone.override(competition.course.zone):
            now = when(timezone.now())
        competition.add_notice(f"The split changed on {now}. Download the files again.")
    states.withdraw(actor=actor, competition=competition)
    if (old_table := competition.table_id) != solution.competition.table_id:
        competition.table_id = solution.competition.table_id
        audit.record(actor=actor, subject=competition, text="Replaced the rows' files.")
    competition.solution = solution
    fields = with_split_of(solution.definition, definition_of(competition.spec))
    _save(actor, competition, validate_spec(fields), seed)
    competition.solutions.exclude(pk=solution.pk).delete()
    Table.objects.filter(pk=old_table, competitions=None).delete()
    check_again(competition)


def _changes(competition: Competition, spec: Spec, seed: int) -> Changes:
    changes = changes_between(definition_of(competition.spec), definition_of(spec))
    return changes | ({"split.seed": (competition.seed, seed)} if seed != competition.seed else {})


def corrections_of(competition: Competition) -> dict[str, str]:
    """The corrected outcomes, by row. Until a clone has a split, its job holds them."""
    if competition.solution:
        drafts_first = sorted(rounds_of(competition), key=lambda one: one.published)
        return latest_corrections([competition, *drafts_first])
    job = actions.unfinished_split(competition)
    return actions.PrepareArguments.of(job).corrections if job else {}


def _moving_corrections(competition: Competition, changes: Changes) -> list[str]:
    """Corrections are kept by row, and with these keys they could land on other cells."""
    reading: tuple[str, ...] = ("sheet", "header", "separator", "keep_all_rows")
    if hasattr(competition, "kept_rows"):  # any other reading gives those up
        reading = tuple(Reading.model_fields)
    moving = {"data.outcome", *(f"reading.{key}" for key in reading)}
    return [key for key in changes if key in moving]


def _require_allowed(
    competition: Competition, spec: Spec, changes: Changes, *, new_split: bool
) -> None:
    if "course" in changes:
        raise Conflict("A competition can't move to another course. Clone it instead.")
    if (whole := competition.whole) and (
        new_split or spec.slug != f"{whole.slug}-{competition.round_name}"
    ):
        raise Conflict(f"A round's data, score, split and slug are set in “{whole.title}”.")
    fixed = [key for key in changes if fixed_by_submissions(key)]
    if fixed and actions.split_is_fixed(competition):
        since = "after the reveal" if competition.revealed else "once the class has submitted"
        raise Conflict(f"Nothing was saved: {', '.join(fixed)} can't change {since}.")
    if keys := _moving_corrections(competition, changes):
        family = [competition, *rounds_of(competition)]
        uploaded = UploadedOutcomes.objects.filter(competition__in=family).exists()
        if uploaded or corrections_of(competition):
            lost = "uploaded" if uploaded else "corrected"
            raise Conflict(
                f"Nothing was saved: changing {', '.join(keys)} would lose the {lost} outcomes. "
                "Make a new competition from the table."
            )
    if new_split and is_being_rescored(competition):
        raise Conflict("Nothing was saved: a new split would undo the rescore that is running.")
    if competition.revealed and (moved := [key for key in SETTLED if key in changes]):
        raise Conflict(f"Nothing was saved: {', '.join(moved)} can't change after the reveal.")
    # A reveal whose time has come may be over, or waiting for an extension.
    if "rules.reveals" in changes or new_split or not competition.published:
        actions.require_reveal_ahead(spec, competition.course)
    actions.require_valid(competition, spec)
    now_shared = "rules.share_solution" in changes and spec.rules.share_solution
    if now_shared and competition.published and competition.solution:
        require_safe_to_share(competition.solution)


def _save(actor: User | None, competition: Competition, spec: Spec, seed: int) -> None:
    changes = labelled(_changes(competition, spec, seed), competition.course.zone)
    competition.seed = seed
    actions.save_definition(competition, spec)
    if changes:
        text = "Changed the definition."
        audit.record(actor=actor, subject=competition, text=text, changes=changes)
