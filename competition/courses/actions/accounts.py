"""Accounts, and the tokens and links that open them."""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from competition.core.audit import record
from competition.core.errors import Conflict, NotFound, Refusal
from competition.courses.access import why_not_sign_in_as
from competition.courses.actions.revoking import end_link_access, revoke_access
from competition.courses.keys import hash_secret, new_secret
from competition.courses.models import ApiToken, Course, Membership, SignInLink, User
from competition.courses.names import free_usernames, tidy

LINK_LIFE = timedelta(days=7)
MAX_TOKENS = 100


@transaction.atomic
def register(*, name: str, password_hash: str = "") -> User:
    """Create someone's own account. The password is hashed first, outside any database lock."""
    name = tidy(name, "A name", 150)
    created = False
    while not created:  # a namesake may take the user name at the same moment
        [username] = free_usernames([name])
        fields = {"name": name, "password": password_hash or make_password(None)}
        user, created = User.objects.get_or_create(username=username, defaults=fields)
    record(actor=user, subject=user, text="Made the account.")
    return user


@transaction.atomic
def create_user(*, name: str, may_create_courses: bool = False) -> User:
    """Create an account for the server's operator, which `adduser` finds again by this name."""
    user = register(name=name)
    user.may_create_courses = may_create_courses
    if not User.objects.filter(added_as=user.name).exists():
        user.added_as = user.name
    user.save()
    return user


@transaction.atomic
def find_or_create_users(*, names: Sequence[str]) -> list[User]:
    """The operator's account for each name. Anyone can choose a display name, so that counts
    only for those whom the operator has trusted to create courses."""
    names = [tidy(name, "A name", 150) for name in names]
    found = User.objects.in_bulk(names, field_name="added_as")
    for user in User.objects.filter(may_create_courses=True, name__in=set(names) - set(found)):
        if found.setdefault(user.name, user) != user:
            raise Conflict(f"Several organizers are called “{user.name}”. Use --by-username.")
    new = [name for name in dict.fromkeys(names) if name not in found]
    for name, username in zip(new, free_usernames(new), strict=True):
        found[name] = User(
            name=name, added_as=name, username=username, password=make_password(None)
        )
    User.objects.bulk_create(found[name] for name in new)
    return [found[name] for name in names]


@transaction.atomic
def hand_over(*, users: Sequence[User], may_create_courses: bool) -> list[tuple[str, str]]:
    """Make a new API token and sign-in link for each account, for the server's operator."""
    if may_create_courses:
        User.objects.filter(pk__in=[user.pk for user in users]).update(may_create_courses=True)
        for user in users:
            end_link_access(user)
    tokens = _new_tokens(users, "adduser")
    return list(zip(tokens, _new_links(users, issuer=None, tokens=tokens), strict=True))


def _new_tokens(users: Sequence[User], label: str) -> list[str]:
    tokens = [f"hold_{new_secret()}" for _ in users]
    ApiToken.objects.bulk_create(
        ApiToken(user=user, digest=hash_secret(token), label=label)
        for user, token in zip(users, tokens, strict=True)
    )
    return tokens


def _new_links(users: Sequence[User], issuer: User | None, tokens: Sequence[str] = ()) -> list[str]:
    """Each replaces its account's earlier links, which may have gone astray."""
    SignInLink.objects.filter(user__in=users).delete()
    keys, expires_at = [new_secret() for _ in users], timezone.now() + LINK_LIFE
    digests = [hash_secret(token) for token in tokens] or [""] * len(users)
    SignInLink.objects.bulk_create(
        SignInLink(
            user=user,
            digest=hash_secret(key),
            expires_at=expires_at,
            issuer=issuer,
            token_digest=token,
        )
        for user, key, token in zip(users, keys, digests, strict=True)
    )
    return [reverse("sign_in_link", args=[key]) for key in keys]


@transaction.atomic
def issue_token(*, user: User, label: str) -> str:
    """Make an API token and return it. Only its hash is stored."""
    if user.tokens.count() >= MAX_TOKENS:
        raise Refusal(f"An account can have {MAX_TOKENS} tokens. Revoke one on your account page.")
    label = tidy(label[:100], "A token's label", 100)
    record(actor=user, subject=user, text=f"Made the token “{label}”.")
    return _new_tokens([user], label)[0]


@transaction.atomic
def revoke_token(*, user: User, token_id: int) -> None:
    """Delete one of the user's own API tokens."""
    token = user.tokens.filter(pk=token_id).first()
    if token is None:
        raise NotFound("You have no such token. It may be revoked already.")
    token.delete()
    record(actor=user, subject=user, text=f"Revoked the token “{token.label}”.")


@transaction.atomic
def issue_sign_in_link(*, user: User) -> str:
    """The path of a link that signs `user` in, once. The caller vouches for whoever gets it."""
    return _new_links([user], issuer=None)[0]


@transaction.atomic
def issue_link_for_student(*, actor: User, student: Membership) -> str:
    """Make a sign-in link for a student, unless it would widen the organizer's own access."""
    if reason := why_not_sign_in_as(actor, student.user):
        raise Conflict(f"{reason} Whoever runs this server can give them a link.")
    record(actor=actor, subject=student.course, text=f"Made a sign-in link for {student.alias}.")
    return _new_links([student.user], issuer=actor)[0]


def live_link(key: str) -> SignInLink:
    """The sign-in link with this key. A used, expired or no longer permitted one is refused."""
    links = SignInLink.objects.filter(digest=hash_secret(key), expires_at__gt=timezone.now())
    link = links.select_related("user", "issuer").first()
    # Asked again, since the account may have come to hold more since the link was made.
    if link is None or (link.issuer and why_not_sign_in_as(link.issuer, link.user)):
        raise _spent()
    return link


@transaction.atomic
def use_sign_in_link(*, key: str) -> SignInLink:
    """Spend a sign-in link, and end its account's other sessions and older tokens."""
    link = live_link(key)
    if not link.delete()[0]:
        raise _spent()
    user = link.user
    revoke_access(user, spared_token=link.token_digest)
    if link.issuer:
        user.opened_by_organizer = True
        user.save(update_fields=["opened_by_organizer"])
    else:
        user.acting_token = link.token_digest
        end_link_access(user)
    whose = f"from {link.issuer}" if link.issuer else "from the server's operator"
    record(actor=user, subject=user, text=f"Signed in by a link {whose}.")
    return link


def _spent() -> NotFound:
    return NotFound(
        "This sign-in link has been used or has expired. "
        "Your instructor, or whoever runs this server, can make a new one."
    )


@transaction.atomic
def rename(*, user: User, name: str) -> None:
    """Change the user's name, and record that in each of their courses."""
    old, user.name = user.name, tidy(name, "A name", 150)
    user.save(update_fields=["name"])
    changes = {"Name": (old, user.name)}
    for course in Course.objects.filter(memberships__user=user).order_by("pk"):
        record(actor=user, subject=course, text="Changed their name.", changes=changes)


@transaction.atomic
def set_sign_in(
    *, user: User, username: str, password_hash: str, knew_password: bool, spared_token: str = ""
) -> None:
    """Set the user name and password. Replacing a password revokes the tokens too."""
    if User.objects.filter(username=username).exclude(pk=user.pk).exists():
        raise Conflict(f"The user name “{username}” is taken.")
    if user.has_usable_password():
        user.tokens.exclude(digest=spared_token).delete()
    changes = {"User name": (user.username, username)}
    user.username, user.password = username, password_hash
    user.password_by_link |= user.opened_by_organizer and not knew_password
    user.save(update_fields=["username", "password", "password_by_link"])
    record(actor=user, subject=user, text="Set the user name and password.", changes=changes)
