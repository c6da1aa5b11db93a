from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from competition.core.web import download, form_page, public_url
from competition.courses.actions import issue_token
from competition.definition.access import CompetitionAccess, for_class
from competition.submissions.starters import code


@form_page
@never_cache
@for_class
def starters(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    """A post makes a token, which only its answer shows."""
    context = {
        "access": access,
        "snippets": code.snippets(access.solution, public_url("", request)),
        "submits_baseline": code.submits_baseline(access.solution),
    }
    if request.method == "POST":
        token = issue_token(user=access.user, label=f"Starter code for {access.competition.slug}")
        context |= {"token": token, "token_lines": code.token_lines(token)}
    return render(request, "submissions/starters.html", context)


@require_safe
@for_class
def notebook(request: HttpRequest, access: CompetitionAccess) -> HttpResponseBase:
    text = code.notebook(access.solution, public_url("", request))
    return download(f"{access.competition.slug}.ipynb", text.encode())


@require_safe
@for_class
def document(request: HttpRequest, access: CompetitionAccess) -> HttpResponseBase:
    text = code.document(access.solution, public_url("", request))
    return download(f"{access.competition.slug}.qmd", text.encode())
