from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import connection

from competition.core.errors import NotFound, Refusal
from competition.core.web import public_url
from competition.courses.actions.accounts import find_or_create_users, hand_over
from competition.courses.models import User


class Command(BaseCommand):
    help = (
        "Print NAME API-TOKEN SIGN-IN-LINK for each name. A new name gets an account; "
        "one that was added before gets a new token and link for the same account."
    )
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", nargs="+", metavar="NAME")
        parser.add_argument("--organizer", action="store_true", help="they may create courses")
        parser.add_argument(
            "--by-username",
            action="store_true",
            help="each NAME is the user name of an existing account, whoever made it",
        )

    def handle(self, *, names: list[str], organizer: bool, by_username: bool, **_: Any) -> None:
        if User._meta.db_table not in connection.introspection.table_names():
            call_command("migrate", verbosity=0)
        names = list(dict.fromkeys(names))
        try:
            users = with_usernames(names) if by_username else find_or_create_users(names=names)
        except Refusal as error:
            raise CommandError(error) from None
        site, keys = public_url(""), hand_over(users=users, may_create_courses=organizer)
        for name, (token, link) in zip(names, keys, strict=True):
            self.stdout.write(f"{' '.join(name.split())} {token} {site}{link}")


def with_usernames(usernames: list[str]) -> list[User]:
    found = User.objects.in_bulk([name.lower() for name in usernames], field_name="username")
    for name in usernames:
        if name.lower() not in found:
            raise NotFound(f"No account has the user name “{name}”.")
    return [found[name.lower()] for name in usernames]
