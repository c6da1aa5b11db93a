"""Upload, answer the four questions, look at the split, open."""

import json
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRedirect

from competition.core.errors import NotFound, Refusal
from competition.core.web import download, form_page
from competition.courses.access import membership_in, user_of
from competition.courses.models import Membership
from competition.definition.access import Visit, for_organizers
from competition.definition.actions import create_competition, split_is_fixed
from competition.definition.parts import four_parts, rules_in_words
from competition.organize.creating import actions, charts, suggestions, uploads
from competition.organize.creating.forms import MODELS, DefinitionForm
from scoring.examples import EXAMPLES
from scoring.spec import write_spec
from scoring.tables import TABLE_LIMITS, Column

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
        tables=tables[:RECENT_TABLES],
    )


@form_page
def define(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    table = membership.course.tables.filter(pk=pk).first()
    if table is None:
        raise NotFound("This course has no such table.")
    job = uploads.reading_of(table)
    if job.queued:
        return _page(request, "define", membership=membership, table=table, job=job)
    if job.problems:
        return _upload_page(request, membership, [f"{table.name}: {p}" for p in job.problems])
    columns = [Column(**column) for column in table.columns]
    start = suggestions.suggest(columns, table.rows or 0, job.arguments["fields"])
    if "slug" in start:
        start["slug"] = suggestions.free_slug(start["slug"])
    form = DefinitionForm(request.POST or None, table, start)
    if form.is_valid():
        competition, _ = create_competition(actor=membership.user, table=table, spec=form.spec)
        return redirect("preview_competition", competition.slug)
    problems = [] if form.is_bound else job.arguments["notes"]
    context = {"membership": membership, "table": table, "form": form, "problems": problems}
    return _page(request, "define", **context, **CHOICES)


@form_page
@for_organizers
def edit(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition, table = visit.competition, visit.competition.table
    fixed = split_is_fixed(competition)
    failed = None if fixed else actions.unfinished_split(competition)
    if failed and failed.queued:
        return redirect("preview_competition", competition.slug)
    if not fixed and not table.columns and (job := uploads.reading_of(table)).status != "done":
        return _page(request, "edit", visit=visit, job=job)
    start = failed.arguments["definition"] if failed else competition.definition
    if failed and failed.arguments["seed"] != competition.seed:
        start["split"]["seed"] = failed.arguments["seed"]
    form = DefinitionForm(request.POST or None, table, start, editing=competition, fixed=fixed)
    if form.is_valid():
        try:
            new_split = actions.revise(actor=visit.user, competition=competition, spec=form.spec)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            if not new_split:
                messages.success(request, "Saved. The split is the same.")
            return redirect("dashboard", form.spec.slug)
    return _page(
        request,
        "edit",
        visit=visit,
        form=form,
        table=table,
        problems=failed.problems if failed and not form.is_bound else [],
        parts=four_parts(visit.solution) if fixed else [],
        **CHOICES,
    )


@form_page
@for_organizers
def preview(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    if request.method == "POST":
        return _act_on_preview(request, visit)
    job, solution = actions.unfinished_split(competition), competition.solution
    if solution is None or (job and job.queued):
        return _page(request, "preview", visit=visit, job=job)
    shown, sizes = solution.preview, solution.preview["sizes"]
    references = shown["references"]
    return _page(
        request,
        "preview",
        visit=visit,
        job=job,
        solution=solution,
        fixed=split_is_fixed(competition),
        parts=four_parts(solution),
        rules=rules_in_words(competition),
        sizes={part: sizes[part] for part in ("training", "public", "private", "ignored")},
        outcomes=charts.outcomes_chart(shown["outcomes"], competition.spec.data.outcome),
        references=charts.references_chart(references, solution.metric) if references else None,
    )


def _act_on_preview(request: HttpRequest, visit: Visit) -> HttpResponse:
    actor, competition, seen = visit.user, visit.competition, request.POST.get("seen", "")
    if "fix" in request.POST:
        actions.fix_leak(
            actor=actor, competition=competition, seen=seen, number=request.POST.get("fix", "")
        )
    elif "discard" in request.POST and competition.solution_id:
        actions.discard_failed_split(competition=competition)
    else:
        accepted = request.POST.getlist("accept")
        actions.open_draft(actor=actor, competition=competition, seen=seen, accepted=accepted)
        return redirect("dashboard", competition.slug)
    return redirect("preview_competition", competition.slug)


@require_safe
@for_organizers
def export(request: HttpRequest, visit: Visit) -> HttpResponseBase:
    return download("competition.toml", write_spec(visit.competition.spec).encode())
