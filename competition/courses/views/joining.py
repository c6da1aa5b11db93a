"""Pages that admit someone who may have no account yet. Opening one changes nothing."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from competition.courses.actions import accounts


@login_not_required
@never_cache
def sign_in_link(request: HttpRequest, key: str) -> HttpResponse:
    if request.method != "POST":
        return render(request, "courses/sign_in_link.html", {"link": accounts.live_link(key)})
    login(request, accounts.use_sign_in_link(key=key))
    return redirect("home")
