import secrets
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from django.contrib.auth.models import AbstractUser
from django.db import models

from competition.core.models import Revised
from competition.core.shapes import json_field, optional_shape_field, shape_field


class User(AbstractUser):
    name = models.CharField(max_length=150)
    may_create_courses = models.BooleanField(default=False)
    # The name under which the server's operator made the account. Its holder can't change it.
    added_as = models.CharField(max_length=150, null=True, unique=True)  # noqa: DJ001
    sign_outs = models.PositiveIntegerField(default=0)  # each ends all of its sessions
    # An organizer can use a link that she makes for a student, and so hold whatever came of it.
    opened_by_organizer = models.BooleanField(default=False)
    password_by_link = models.BooleanField(default=False)

    acting_token = ""  # the digest of the API token that made this request

    def __str__(self) -> str:
        return self.name

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}{self.sign_outs or ''}"


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    label = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)


class SignInLink(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="sign_in_links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    # The organizer who asked for it; null where the server's operator did.
    issuer = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    # The digest of the token that `adduser` printed beside it, which using the link doesn't revoke.
    token_digest = models.CharField(max_length=64, default="")


@dataclass(frozen=True)
class ColumnMapping:
    """Which columns of a roster's file are read. It is empty while there is no roster."""

    name: list[str] = field(default_factory=list)  # one column, or the first name and the last
    key: str = ""  # what tells students apart; "" where only their names do
    identity: list[str] = field(default_factory=list)  # for gradebooks: these two, and any others


@dataclass(frozen=True)
class RosterRow:
    name: str
    cells: dict[str, str]  # under the identity columns that the file has


class Course(Revised):
    slug = models.SlugField(max_length=60, unique=True)
    name = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, default="UTC")
    join_code = models.CharField(max_length=20, unique=True)
    joining_open = models.BooleanField(default=True)
    roster_columns = json_field(list[str], default=list)  # identity columns; empty with no roster
    roster_mapping = shape_field(ColumnMapping, default=dict)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class Membership(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    is_organizer = models.BooleanField(default=False)
    alias = models.CharField(max_length=40)
    alias_look = models.CharField(max_length=64, null=True)  # noqa: DJ001 (see aliases.look_of)
    removed = models.BooleanField(default=False)
    former_seat = optional_shape_field(RosterRow, null=True)  # on a roster that was removed

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "course"], name="one_membership_per_course"),
            models.UniqueConstraint(fields=["course", "alias_look"], name="aliases_look_different"),
        ]


class OrganizerInvitation(models.Model):
    """A link that makes one person an organizer of the issuer's course."""

    issuer = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


def new_seat_key() -> str:
    return secrets.token_hex(16)


class Seat(models.Model):
    """A row of the roster, which one person claims."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="seats")
    name = models.CharField(max_length=150)
    identity = json_field(list[str])  # the cells under the course's `roster_columns`, in order
    membership = models.OneToOneField(Membership, models.SET_NULL, null=True, related_name="seat")
    # In its personal link. Kept readable for mail merges: it opens nothing once it is claimed.
    key = models.CharField(max_length=32, unique=True, default=new_seat_key)
    owner_is_new = models.BooleanField(default=False)  # an organizer says: no namesake's seat

    @property
    def id_cell(self) -> str:
        """Its cell in the column that tells students apart."""
        course = self.course
        return self.identity[course.roster_columns.index(course.roster_mapping.key)]
