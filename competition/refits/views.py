"""The page of a team's methods, and the organizers' list of every refit."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from competition.core.web import chosen_file, download, form_page
from competition.definition.access import CompetitionAccess, for_class
from competition.definition.folds import refit_splits
from competition.refits import actions
from competition.refits.curves import curves
from competition.refits.methods import against_the_best, compare_methods, numbered_submissions
from competition.refits.models import Refit
from competition.refits.queries import (
    candidates_of,
    own_refits,
    standing_refit,
    visible_refits,
)
from competition.refits.references import request_references
from competition.submissions.access import upload_in
from competition.submissions.files import open_upload
from competition.submissions.starters.columns import handed_out_columns
from competition.submissions.teams import team_of

ROWS_SHOWN = 200


@form_page
@for_class
def refits(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    in_place = "HX-Request" in request.headers
    if request.method == "POST":
        upload = chosen_file(request, "Choose a refit's file first.")
        typed = {name: request.POST.get(name, "") for name in ("note", "settings")}
        actions.send_refit(access=access, upload=upload, submission=None, **typed)
        if not in_place:
            return redirect("refits", access.competition.slug)
    page = "refits/methods.html" if in_place else "refits/refits.html"
    return render(request, page, {"access": access, **_methods(access)})


def _methods(access: CompetitionAccess) -> dict[str, object]:
    solution, competition, team = access.solution, access.competition, team_of(access)
    splits, sent = refit_splits(competition), own_refits(access)
    context: dict[str, object] = {
        "splits": splits,
        "facts": solution.facts,
        "split_column": handed_out_columns(solution).split_column,
        "metric": competition.metric,
        "counts": actions.counts_at(competition, access, timezone.now()),
    }
    if not (splits and team and sent):
        return context
    shown = visible_refits(access, sent[-ROWS_SHOWN:])
    scored = [refit for refit in shown if refit.cv]
    # Asked first, so that a job which ends meanwhile costs one more poll, and is not missed.
    refitting = bool(scored) and request_references(solution, splits)
    submissions = numbered_submissions(solution, team)
    methods, axis = compare_methods(access, scored, submissions, splits, sent[-1].split_seed)
    own = [method for method in methods if method.refit]
    finals = [one.id for one in submissions.values() if one.final]
    choices = [one for pk, one in submissions.items() if one.selectable and pk == one.id]
    candidates = candidates_of(solution, team.pk).get(team.pk)
    return context | {
        "latest": shown[-1],
        "unscored": [refit for refit in reversed(shown[:-1]) if not refit.cv],
        "left_out": len(sent) - len(shown),
        "methods": methods if own else [],
        "best": next((method for method in own if method.best), None),
        "others": against_the_best(own),
        "ticks": axis.labels_by_room,
        "curves": list(curves(own, competition.metric)),
        "choices": choices[::-1],
        "on_board": candidates and standing_refit(candidates, finals).id,
        "refitting": refitting,
        "waiting": refitting or any(refit.queued for refit in sent),
    }


@require_POST
@for_class
def choose(request: HttpRequest, access: CompetitionAccess, pk: int) -> HttpResponse:
    """Name the refit's submission, or make that the final entry."""
    refit = upload_in(access, Refit, pk)
    named = request.POST.get("submission", "")
    if named.isdecimal() and len(named) < 18:
        actions.name_submission(access=access, refit=refit, submission=int(named))
    else:
        actions.make_final(access=access, refit=refit)
    return redirect("refits", access.competition.slug)


@require_safe
@for_class
def refit_file(request: HttpRequest, access: CompetitionAccess, pk: int) -> HttpResponseBase:
    refit = upload_in(access, Refit, pk)
    return download(refit.file_name or "refit", open_upload(refit))
