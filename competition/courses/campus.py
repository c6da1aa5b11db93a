"""Campus sign-in by OpenID Connect. Imported only where HOLDOUT_OIDC_ISSUER is set."""

import logging
from copy import copy
from typing import Any
from urllib.parse import quote

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect import views
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe
from requests import RequestException

from competition.core.audit import record
from competition.core.errors import Conflict, Refusal
from competition.courses.access import user_of
from competition.courses.actions.accounts import register

log = logging.getLogger(__name__)


class CampusAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    @transaction.atomic
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        """Only the provider's subject finds an account: never a name or an e-mail address."""
        connecting = sociallogin.state.get("process") == "connect"
        if sociallogin.is_existing:
            if connecting and sociallogin.user != request.user:
                raise Conflict("That campus account already opens another account here.")
            return
        # Providers put the name in either, or in both.
        sources = [sociallogin.account.extra_data.get(key, {}) for key in ("id_token", "userinfo")]
        claims = {key: value for source in sources for key, value in source.items() if value}
        parts = f"{claims.get('given_name') or ''} {claims.get('family_name') or ''}".strip()
        name = claims.get("name") or parts or claims.get("preferred_username") or "Student"
        sociallogin.user = user_of(request) if connecting else register(name=name[:150])
        sociallogin.save(request, connect=True)
        record(actor=sociallogin.user, subject=sociallogin.user, text="Connected campus sign-in.")

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("account")

    def on_authentication_error(self, request: HttpRequest, provider: Any, **details: Any) -> None:
        said = [request.GET[key] for key in ("error", "error_description") if key in request.GET]
        error = details["exception"]
        cause = f"{error} {error.__cause__ or ''}" if error else ": ".join(said)
        log.warning(
            "Campus sign-in failed: %.500r", cause.strip() or "This browser didn't start it."
        )
        raise Refusal("Campus sign-in wasn't completed. Go back and try again.")


class TokenExchange(views.OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_access_token_data(
        self, request: HttpRequest, app: Any, client: Any, **options: Any
    ) -> Any:
        """A client is registered to send its secret in one of two ways, and no provider says which.

        The default, `client_secret_basic`, is tried first. A refused client uses up no code.
        """
        basic = copy(client)
        basic.basic_auth, client.basic_auth = True, False
        # RFC 6749, section 2.3.1, has both form-encoded.
        basic.consumer_key, basic.consumer_secret = (
            quote(part, safe="") for part in (app.client_id, app.secret)
        )
        try:
            return super().get_access_token_data(request, app, basic, **options)
        except OAuth2Error as refusal:
            try:
                return super().get_access_token_data(request, app, client, **options)
            except OAuth2Error as second:
                raise second from refusal


def _unreachable(error: RequestException) -> Refusal:
    log.warning("The OpenID provider can't be reached: %s", error)
    return Refusal("Campus sign-in can't be reached just now. Try again in a moment.")


@login_not_required
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """A page that moves on, not a redirect: CSP's form-action would stop that at any other host."""
    try:
        address = views.login(request, "campus")["Location"]
    except RequestException as error:
        raise _unreachable(error) from None
    response = render(request, "courses/to_campus.html", {"address": address})
    response["Refresh"] = f"0; url={address}"
    return response


@login_not_required
@require_safe
def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    if provider_id != "campus":
        raise Http404
    try:
        response: HttpResponse = OAuth2CallbackView.adapter_view(
            TokenExchange(request, provider_id)
        )(request)
    except RequestException as error:
        raise _unreachable(error) from None
    return response


urlpatterns = [
    path("accounts/campus/", start, name="campus_sign_in"),
    path("accounts/<slug:provider_id>/callback/", finish, name="openid_connect_callback"),
]
