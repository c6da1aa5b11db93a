"""Someone's own account: how they get into it, and what they keep there."""

import time

from allauth.account.adapter import get_adapter
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from competition.core.audit import trail
from competition.core.web import done, form_page
from competition.courses.access import campus_connections, user_of
from competition.courses.actions import accounts
from competition.courses.forms import NameForm, PasswordForm, refusals_on
from competition.courses.models import User
from competition.courses.rate_limits import Guess
from competition.courses.views.pages import not_repeated, show_once

RESET_SECONDS = 3600  # after a sign-in link, a forgotten password isn't asked for


@login_not_required
@form_page
@never_cache
def sign_in_link(request: HttpRequest, key: str) -> HttpResponse:
    if request.method != "POST":  # a mail scanner may fetch the link before its owner does
        link = accounts.live_link(key)
        context = {"link": link, "tokens": link.user.tokens.exclude(digest=link.token_digest)}
        return render(request, "courses/sign_in_link.html", context)
    link = accounts.use_sign_in_link(key=key)
    user = link.user
    login(request, user)
    Guess(request, "password", user.username).was_right()
    request.session["reset_until"] = time.time() + RESET_SECONDS
    request.session["spared_token"] = link.token_digest
    if user.has_usable_password():
        advice = "Forgot your password? For an hour, you can set a new one on your account page."
        return done(request, advice, "home")
    return redirect("home")


@form_page
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    naming = NameForm(request.POST if "name" in request.POST else None, initial={"name": user.name})
    if naming.is_valid():
        with refusals_on(naming, "name"):
            accounts.rename(user=user, name=naming.cleaned_data["name"])
            return done(request, "Your name is saved.", "account")
    signing = _password_form(request, user)
    if signing.is_valid() and _current_is_right(request, user, signing):
        with refusals_on(signing, "username"):
            username, hashed = signing.cleaned_data["username"], signing.cleaned_data["password"]
            accounts.set_sign_in(
                user=user,
                username=username.lower(),
                password_hash=hashed,
                knew_password="current" in signing.fields,
                spared_token=request.session.get("spared_token", ""),
            )
            Guess(request, "password", user.username).was_right()
            update_session_auth_hash(request, user)
            request.session.pop("reset_until", None)
            request.session.pop("spared_token", None)
            return done(request, f"You can now sign in as {user.username}.", "account")
    context = {
        "naming": naming,
        "signing": signing,
        "tokens": user.tokens.order_by("-pk"),
        "history": trail(user)[:8],
        "connected": bool(campus_connections(user)),
    }
    return render(request, "courses/account.html", context)


def _password_form(request: HttpRequest, user: User) -> PasswordForm:
    data = request.POST if "username" in request.POST else None
    form = PasswordForm(data, initial={"username": user.username})
    if not user.has_usable_password() or request.session.get("reset_until", 0) > time.time():
        del form.fields["current"]
    if user.has_usable_password():
        form.fields["password"].help_text += " It also revokes your API tokens."
    return form


def _current_is_right(request: HttpRequest, user: User, form: PasswordForm) -> bool:
    if "current" in form.fields:
        credentials = {"username": user.username, "password": form.cleaned_data["current"]}
        try:
            if get_adapter(request).authenticate(request, **credentials) is None:
                form.add_error("current", "That isn't your password.")
        except ValidationError as too_many:
            form.add_error("current", too_many)
    return not form.errors


@require_POST
@not_repeated
def make_token(request: HttpRequest) -> HttpResponse:
    label = request.POST.get("label", "").strip() or "My scripts"
    return show_once(
        request,
        title="Your new API token",
        secret=accounts.issue_token(user=user_of(request), label=label),
        advice="It acts as you, so keep it out of any file that you share or hand in.",
        back=reverse("account"),
    )


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    accounts.revoke_token(user=user_of(request), token_id=pk)
    return done(request, "The token no longer works.", "account")
