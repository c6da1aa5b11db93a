"""Ending the ways into an account that somebody else may hold."""

from django.contrib.auth.hashers import make_password
from django.db.models import F

from competition.core.audit import record
from competition.courses.access import campus_connections
from competition.courses.models import User


def revoke_access(user: User, *, spared_token: str = "") -> None:
    """Sign out every browser, and revoke every token but the one with this digest.

    A password that was set through an organizer's link goes too, since she may have set it.
    """
    user.tokens.exclude(digest=spared_token).delete()
    account = User.objects.filter(pk=user.pk)
    account.filter(password_by_link=True).update(password=make_password(None))
    account.update(sign_outs=F("sign_outs") + 1, password_by_link=False)
    user.refresh_from_db(fields=["password", "sign_outs", "password_by_link"])


def end_link_access(user: User) -> None:
    """End the access that an organizer's sign-in link gave, before the account gains more.

    The organizer's browser can't be told from the student's, so only the one that acts now goes on.
    """
    if not user.opened_by_organizer:
        return
    revoke_access(user, spared_token=user.acting_token)
    if connections := campus_connections(user):  # none was there when she made the link
        connections.delete()
    user.opened_by_organizer = False
    user.save(update_fields=["opened_by_organizer"])
    record(actor=user, subject=user, text="Ended all other access since an organizer's link.")
