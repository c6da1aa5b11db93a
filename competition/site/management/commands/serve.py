from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.files import locks
from django.core.management import BaseCommand, CommandError

from competition.core.web import public_url
from competition.courses.actions import create_user, issue_sign_in_link
from competition.courses.models import ApiToken, User
from competition.definition.models import Competition
from competition.site import addresses, servers
from competition.site.upgrade import migrate
from competition.site.worker import start_workers, take_back_claims, until_stopped
from scoring.errors import BadInput
from scoring.spec import validate_score


class Command(BaseCommand):
    help = "Run the site, with its own worker unless HOLDOUT_BROKER_URL is set."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets the classroom in")
        parser.add_argument("--port", type=int, default=8000, help="8000 by default")
        parser.add_argument("--demo", action="store_true", help="add a simulated class")
        parser.add_argument(
            "--processes", type=int, default=1, help="web processes; needs a broker"
        )

    @until_stopped()
    def handle(self, *, host: str, port: int, demo: bool, processes: int, **_: Any) -> None:
        embedded = not settings.BROKER_URL
        if embedded and processes > 1:
            raise CommandError("Several processes need HOLDOUT_BROKER_URL and `holdout worker`.")
        try:
            listener = servers.listen(host, port)
        except (OSError, OverflowError) as error:
            raise CommandError(f"Can't listen on {host}:{port} ({error}). Try --port.") from None
        self.only_server = (settings.DATA_DIR / "serving").open("w")  # locked until exit
        if embedded and not locks.lock(self.only_server, locks.LOCK_EX | locks.LOCK_NB):
            raise CommandError(f"Another `holdout serve` is using {settings.DATA_DIR}.")
        if copy := migrate():
            self.stdout.write(f"The database was upgraded. Its earlier state is in {copy}.")
        require_metrics()
        lines = addresses.announce(host, listener.getsockname()[1])
        if demo:
            self.stdout.write("Preparing the demo…")
            self.stdout.flush()
            from competition.organize.demo import start_demo  # it imports scikit-learn

            lines += start_demo()
        else:
            lines += first_sign_in()
        import_module(settings.ROOT_URLCONF)  # now, and not under the first request
        if embedded:
            take_back_claims()
            start_workers()
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
        if processes > 1:
            servers.serve_in_processes(listener, processes)
        else:
            servers.serve_in_threads(listener)


def require_metrics() -> None:
    """A competition whose metric's package is gone would break every page that lists it."""
    for slug, definition in Competition.objects.values_list("slug", "definition").iterator():
        try:
            validate_score(definition.get("score", {}))
        except BadInput as error:
            raise CommandError(
                f"The competition “{slug}” needs a metric from a package that is missing or has "
                f"changed. Install it again. {error}"
            ) from None


def first_sign_in() -> list[str]:
    """A link for the first organizer, on each start until somebody has got in."""
    if ApiToken.objects.exists() or User.objects.exclude(last_login=None).exists():
        return []
    first = User.objects.filter(may_create_courses=True).order_by("pk").first()
    first = first or create_user(name="Organizer", may_create_courses=True)
    link = public_url(issue_sign_in_link(user=first))
    return [f"Sign in as the first organizer (the link works once): {link}"]
