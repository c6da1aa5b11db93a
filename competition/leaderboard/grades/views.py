from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from competition.core.errors import Refusal
from competition.core.web import done, form_page, page_of, posted
from competition.definition.access import CompetitionAccess, for_class, for_organizers
from competition.leaderboard.grades import actions
from competition.leaderboard.grades.book import read_gradebook
from competition.leaderboard.grades.forms import AdjustmentForm, RulesEditor
from competition.leaderboard.grades.own import own_grading
from scoring.spec.grading import NO_SCORES_PER_TEAM


@form_page
@for_organizers
def grades(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    """A post without `save` is a preview."""
    access.require_started(or_whole=True)
    competition = access.competition
    editor, version = RulesEditor(competition, posted(request)), actions.rules_version(competition)
    seen = request.POST.get("seen", version)
    if "save" in request.POST and editor.rules is None:
        messages.error(request, "Nothing was saved. See the problems under the rules.")
    elif "save" in request.POST and editor.rules is not None:
        try:
            actions.set_rules(
                actor=access.user, competition=competition, rules=editor.rules, seen=seen
            )
        except actions.RulesChanged as refusal:
            messages.error(request, str(refusal))
            seen = version
        else:
            return done(request, "The rules are saved.", "grades", competition.slug)
    book = read_gradebook(access, editor.rules)
    context = {
        "access": access,
        "book": book,
        "editor": editor,
        "seen": seen,
        "unsaved": not book.has_saved_rules,
        "luck": book.redrawn if {"redraw", "preview"} & request.POST.keys() else None,
        "adjustment": AdjustmentForm(),
        "adjusted": [grade for grade in book.grades if grade.adjustments],
        "listed": page_of(request, book.grades),
        "unseated": [grade.name for grade in book.grades if grade.identity is None],
        "why_no_scores": NO_SCORES_PER_TEAM,
    }
    return render(request, "leaderboard/grades.html", context)


@require_POST
@for_organizers
def adjust(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    form = AdjustmentForm(request.POST)
    if not form.is_valid():
        faults = (f"{field.label}: {error}" for field in form for error in field.errors)
        raise Refusal(" ".join(faults))
    given = form.cleaned_data
    given["points"] = float(given["points"])
    actions.adjust(actor=access.user, competition=access.competition, **given)
    return done(
        request,
        f"The adjustment is {'saved' if given['points'] else 'removed'}.",
        "grades",
        access.competition.slug,
    )


@require_POST
@for_organizers
def release(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    released = "withdraw" not in request.POST
    actions.set_released(actor=access.user, competition=access.competition, released=released)
    return done(
        request,
        f"The marks are {'released' if released else 'withdrawn'}.",
        "grades",
        access.competition.slug,
    )


@require_safe
@for_class
def grading(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    own = own_grading(access)
    by_score = any(one.standing and one.rule.kind != "submitted" for one in own.rules)
    context = {"access": access, "own": own, "by_score": by_score}
    return render(request, "leaderboard/grades/own.html", context)
