"""Signing in by password: allauth, in the site's words and under its limits."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import LoginForm
from django.http import HttpRequest

from competition.courses.forms import VERBATIM
from competition.courses.models import User
from competition.courses.rate_limits import WINDOW_MINUTES, Guess


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = {
        **DefaultAccountAdapter.error_messages,
        "username_password_mismatch": "That user name and password don't match.",
        "too_many_login_attempts": (
            f"Too many wrong passwords. Try again in {WINDOW_MINUTES} minutes, "
            "or ask your instructor for a sign-in link."
        ),
    }

    def authenticate(self, request: HttpRequest, **credentials: Any) -> Any:
        guess = Guess(request, "password", credentials["username"].lower())
        if not guess.is_allowed():
            raise self.validation_error("too_many_login_attempts")
        user = super().authenticate(request, **credentials)
        if user:
            guess.was_right()
        else:
            guess.was_wrong()
        return user

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        """allauth counts wrong passwords under the name that it is given here.
        With the account's hash in it, a new password or a sign-in link starts the count again."""
        name = credentials["username"].lower()
        if user := User.objects.filter(username=name).first():
            name += f" {user.get_session_auth_hash()}"
        super().pre_authenticate(request, username=name)


class SignInForm(LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        username, password = self.fields["login"], self.fields["password"]
        username.label, password.help_text = "User name", ""
        username.widget.attrs |= VERBATIM
        del username.widget.attrs["placeholder"], password.widget.attrs["placeholder"]
