"""Saving the form of an existing competition, which may have changed since the form was shown."""

from dataclasses import dataclass, field

from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from competition.core.errors import Refusal
from competition.core.models import Job
from competition.core.web import done, when
from competition.definition.access import CompetitionAccess
from competition.definition.actions import PrepareArguments, definition_of, split_is_fixed
from competition.definition.changes import (
    Changes,
    Definition,
    changes_between,
    fixed_by_submissions,
    with_changes,
    with_split_of,
)
from competition.definition.editing import DefinitionChanged, redefine, version_of
from competition.definition.labels import label_of
from competition.definition.models import Competition
from competition.organize.creating.forms import DefinitionForm
from competition.organize.creating.wording import in_form_words
from scoring.errors import BadInput

SALT = "the definition that a form showed"


@dataclass(frozen=True)
class FormPage:
    form: DefinitionForm
    shown: str  # comes back with the form: the stored definition at the time, and its version
    problems: list[str] = field(default_factory=list)


def only_wording(competition: Competition) -> bool:
    """Whether its split is past changing, or is for its whole to change."""
    return bool(competition.whole_id) or split_is_fixed(competition)


def form_for(competition: Competition, failed: Job | None, reading: Definition) -> FormPage:
    """As it is stored or, after a split that couldn't be made, as that was entered.

    `reading` holds the section of that name, if the page shows the table under it.
    """
    start = definition_of(competition.spec)
    if failed:
        asked = PrepareArguments.of(failed)
        start = with_split_of(definition_of(asked.definition), start)
        if asked.seed != competition.seed:
            start["split"]["seed"] = asked.seed
    start |= reading
    return _page(competition, start, list(map(in_form_words, failed.problems)) if failed else [])


def save(
    request: HttpRequest, access: CompetitionAccess, reading: Definition
) -> HttpResponse | FormPage:
    """Save all of the form and move on, or none of it and give the form back with the reason."""
    competition, data = access.competition, request.POST
    shown = data.get("shown") or _signed(competition)
    try:
        base, version = signing.loads(shown, salt=SALT)
    except signing.BadSignature:
        raise Refusal("That form can't be read. Open it again.") from None
    # Read as it was shown, so that no answer is dropped if the split has been fixed since.
    fixed = "data_outcome" not in data
    form = DefinitionForm(
        data, competition.table, {**base, **reading}, editing=competition, fixed=fixed
    )
    if not form.is_valid():
        return FormPage(form, shown)
    try:
        job = redefine(actor=access.user, competition=competition, spec=form.spec, if_match=version)
    except (Refusal, BadInput) as refusal:
        current = Competition.objects.get(pk=competition.pk)
        current.table = competition.table  # with its columns as the page shows them
        if isinstance(refusal, DefinitionChanged) or (split_is_fixed(current) and not fixed):
            return _brought_up_to_date(current, base, form, str(refusal))
        form.add_refusal(refusal)
        return FormPage(form, shown)
    if job:
        return redirect("preview_competition", form.spec.slug)
    return done(request, _saved_message(competition), "dashboard", form.spec.slug)


def _brought_up_to_date(
    competition: Competition, base: Definition, form: DefinitionForm, reason: str
) -> FormPage:
    """The definition as it is now, with those of her changes that are still possible."""
    current = definition_of(competition.spec)
    hers = changes_between(base, form.spec.model_dump(mode="json"))
    theirs, problems = changes_between(base, current), []
    if theirs:
        problems.append(f"Nothing was saved: since this form was shown, {_listed(theirs)} changed.")
    fixed = split_is_fixed(competition)
    if late := {key: hers.pop(key) for key in list(hers) if fixed and fixed_by_submissions(key)}:
        problems.append(f"Nothing was saved: {_listed(late)} can't change any more.")
    problems = problems or [in_form_words(reason)]
    problems.append(
        "Below is the definition as it is now, with your changes where possible. "
        "Check it, and save again."
    )
    return _page(competition, with_changes(current, hers), problems)


def _page(competition: Competition, start: Definition, problems: list[str]) -> FormPage:
    fixed = only_wording(competition)
    form = DefinitionForm(None, competition.table, start, editing=competition, fixed=fixed)
    return FormPage(form, _signed(competition), problems)


def _signed(competition: Competition) -> str:
    stored = definition_of(competition.spec), version_of(competition)
    return signing.dumps(stored, salt=SALT, compress=True)


def _listed(changes: Changes) -> str:
    return ", ".join(f"“{label_of(key)}”" for key in changes)


def _saved_message(before: Competition) -> str:
    now = Competition.objects.get(pk=before.pk)
    if now.state == before.state:
        return "Saved. The split is the same."
    until = f", until {when(now.deadline)}" if now.state == "open" and now.deadline else ""
    return f"Saved. The competition is now {now.state}{until}."
