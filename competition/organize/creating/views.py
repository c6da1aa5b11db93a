"""Upload, answer the four questions, look at the split, open."""

import json
import secrets
from dataclasses import replace
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRedirect

from competition.core.errors import Conflict, NotFound, Refusal
from competition.core.jobs import wait_for
from competition.core.models import Job
from competition.core.web import download, form_page
from competition.courses.access import membership_in, user_of
from competition.courses.models import Membership
from competition.definition import states
from competition.definition.access import CompetitionAccess, for_organizers
from competition.definition.actions import (
    create_competition,
    discard_failed_split,
    unfinished_split,
)
from competition.definition.editing import redefine
from competition.definition.handouts import start_leak_check
from competition.definition.models import Competition, Table
from competition.definition.parts import four_parts, rules_in_words
from competition.definition.rounds.family import listed_rounds, why_it_waits
from competition.organize.creating import actions, charts, revising, suggestions, uploads
from competition.organize.creating.forms import DefinitionForm
from competition.organize.creating.reading import ReadingForm
from competition.organize.creating.wording import MODELS, in_form_words
from scoring.errors import BadInput
from scoring.examples import EXAMPLES
from scoring.files.limits import TABLE_LIMITS
from scoring.row_files.archive import MAX_ZIP_BYTES, ZIP_LIMIT
from scoring.spec import write_spec

RECENT_TABLES = 5
CHOICES = {
    "models": MODELS,
    "presets": [
        {"name": name, "meaning": meaning, "rules": json.dumps(rules)}
        for name, (meaning, rules) in suggestions.PRESETS.items()
    ],
}


def _page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    return render(request, f"organize/creating/{name}.html", context)


@form_page
def new(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    if request.method != "POST":
        return _upload_page(request, membership, [])
    if name := request.POST.get("example"):
        example = actions.create_example(actor=membership.user, course=membership.course, name=name)
        return redirect("preview_competition", example.slug)
    table = uploads.take_upload(course=membership.course, files=request.FILES)
    address = reverse("define_competition", args=[slug, table.pk])
    by_script = "HX-Request" in request.headers
    return HttpResponseClientRedirect(address) if by_script else redirect(address)


def _upload_page(request: HttpRequest, membership: Membership, problems: list[str]) -> HttpResponse:
    tables = membership.course.tables.exclude(rows=None).defer("columns").order_by("-pk")
    return _page(
        request,
        "upload",
        membership=membership,
        problems=problems,
        examples=EXAMPLES,
        limits=TABLE_LIMITS,
        zip_bytes=MAX_ZIP_BYTES,
        zip_limit=ZIP_LIMIT,
        tables=tables[:RECENT_TABLES],
    )


@never_cache  # going back must show the draft as it is now
@form_page
def define(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    table = membership.course.tables.filter(pk=pk).first()
    if table is None:
        raise NotFound("This course has no such table.")
    if "another" in request.GET:
        request.session.pop(_made_from(table), None)
        return redirect(request.path)
    key, made_pk = request.session.get(_made_from(table), ("", None))
    made = table.competitions.filter(pk=made_pk).first()
    if made and request.method != "POST":
        return redirect("edit_competition", made.slug)
    job = uploads.reading_of(table, request.GET.get("reading", ""))
    page = partial(_page, request, "define", membership=membership, table=table)
    if job.queued:
        return page(job=job)
    if not job.result:
        return _upload_page(request, membership, [f"{table.name}: {p}" for p in job.problems])
    panel = _panel(request, job)
    if panel.is_valid():
        return _read_again(request, panel, table)
    if job.problems:
        return page(panel=panel)
    found = panel.found
    start = suggestions.suggest(table.columns, table.rows or 0, found.fields, found.files_column)
    start["reading"] = panel.reading.model_dump()
    if "slug" in start:
        start["slug"] = suggestions.free_slug(start["slug"])
    form_key = request.POST.get("form_key", "")[:40] or secrets.token_hex(8)
    draft = made if form_key == key else None
    answers = None if panel.is_bound else request.POST or None
    form = DefinitionForm(answers, table, start, editing=draft)
    if form.is_valid():
        try:
            draft = _save_draft(membership, form, draft)
        except (Refusal, BadInput) as refusal:
            form.add_refusal(refusal)
        else:
            request.session[_made_from(table)] = (form_key, draft.pk)
            return redirect("preview_competition", form.spec.slug)
    problems = [] if form.is_bound else panel.found.misfits
    return page(form=form, form_key=form_key, panel=panel, problems=problems, **CHOICES)


def _panel(request: HttpRequest, job: Job) -> ReadingForm:
    return ReadingForm(request.POST if "read_again" in request.POST else None, job)


def _read_again(
    request: HttpRequest, panel: ReadingForm, table: Table, competition: Competition | None = None
) -> HttpResponse:
    """The address names the reading, which is saved only with the definition below it."""
    job = uploads.start_reading(table, panel.corrected(), competition, fields=panel.found.fields)
    return redirect(f"{request.path}?reading={job.pk}")


def _made_from(table: Table) -> str:
    """The session's key for which form made which competition from a table."""
    return f"made_from_table_{table.pk}"


def _save_draft(
    membership: Membership, form: DefinitionForm, draft: Competition | None
) -> Competition:
    """A form that is sent again changes the draft that it made."""
    if draft is None:
        return create_competition(actor=membership.user, table=form.table, spec=form.spec)[0]
    if draft.published:
        raise Conflict(f"This form made “{draft.title}”, which is opened. Change it under Manage.")
    redefine(actor=membership.user, competition=draft, spec=form.spec)
    return draft


@never_cache
@form_page
@for_organizers
def edit(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition, table = access.competition, access.competition.table
    fixed, posted = revising.only_wording(competition), request.method == "POST"
    job = unfinished_split(competition)
    if job and job.queued and not posted:
        return redirect("preview_competition", competition.slug)
    panel, reading = None, {}
    if not fixed or "data_outcome" in request.POST:  # the form may be from before it was fixed
        read = uploads.reading_of(table, request.GET.get("reading", ""), competition)
        if posted and read.queued:
            wait_for(read)
            read = uploads.reading_of(table, str(read.pk), competition)
        if read.queued or not read.result:
            return _page(request, "edit", access=access, job=read)
        if (panel := _panel(request, read)).is_valid():
            return _read_again(request, panel, table, competition)
        if read.problems:
            return _page(request, "edit", access=access, table=table, panel=panel)
        # Without one in the address, the form keeps the reading that it was shown with.
        reading = {"reading": panel.reading.model_dump()} if "reading" in request.GET or job else {}
    page: revising.FormPage | HttpResponse
    if not posted or "read_again" in request.POST:
        page = revising.form_for(competition, None if fixed else job, reading)
    else:
        page = revising.save(request, access, reading)
    if isinstance(page, HttpResponse):
        return page
    parts = four_parts(access.solution) if page.form.fixed and competition.solution_id else []
    context = {"table": table, "parts": parts, "panel": None if page.form.fixed else panel}
    return _page(request, "edit", access=access, **context, **vars(page), **CHOICES)


@never_cache
@form_page
@for_organizers
def preview(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition = access.competition
    if request.method == "POST":
        return _act_on_preview(request, access)
    job = unfinished_split(competition)
    problems = [in_form_words(problem) for problem in job.problems] if job else []
    if not (job and job.queued) and (check := start_leak_check(competition)) and check.queued:
        job = check
    solution = competition.solution
    if solution is None or (job and job.queued):
        return _page(request, "preview", access=access, job=job, problems=problems)
    shown = solution.preview
    sizes, references, series = shown.sizes, shown.references, shown.series
    outcomes = [(solution.spec.data.outcomes[0], shown.outcomes), *shown.further_outcomes]
    return _page(
        request,
        "preview",
        access=access,
        job=job,
        problems=problems,
        solution=solution,
        seen=states.preview_version(solution),
        leaks=[replace(leak, message=in_form_words(leak.message)) for leak in solution.leaks],
        fixed=revising.only_wording(competition),
        rounds=listed_rounds(competition),
        waits=not competition.published and why_it_waits(competition),
        parts=four_parts(solution),
        rules=rules_in_words(competition),
        sizes={part: getattr(sizes, part) for part in ("training", "public", "private", "ignored")},
        outcomes=[
            charts.outcomes_chart(bars, name, at)
            for at, (name, bars) in enumerate(outcomes)
            if bars
        ],
        series=series and charts.series_chart(series, str(solution.spec.split.column)),
        references=charts.references_chart(references, solution.metric) if references else None,
    )


def _act_on_preview(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    actor, competition, seen = access.user, access.competition, request.POST.get("seen", "")
    if "fix" in request.POST:
        number = request.POST.get("fix", "")
        actions.apply_fix(actor=actor, competition=competition, seen=seen, number=number)
    elif "discard" in request.POST and competition.solution_id:
        discard_failed_split(competition=competition)
    else:
        accept = request.POST.getlist("accept")
        try:
            states.open_draft(actor=actor, competition=competition, accept=accept, seen=seen)
        except states.UnacceptedLeaks as refusal:
            raise Conflict(refusal.summary + ".") from None
        return redirect("dashboard", competition.slug)
    return redirect("preview_competition", competition.slug)


@require_safe
@for_organizers
def export(request: HttpRequest, access: CompetitionAccess) -> HttpResponseBase:
    return download("competition.toml", write_spec(access.competition.spec).encode())
