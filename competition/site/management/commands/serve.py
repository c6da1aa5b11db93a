import signal
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

import waitress
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.core.wsgi import get_wsgi_application

from competition.core import queue
from competition.core.web import public_url
from competition.courses.actions import create_user, issue_sign_in_link
from competition.courses.models import User
from competition.definition.actions import MAX_TABLE_BYTES
from competition.site.worker import start_workers, take_back_claims


class Command(BaseCommand):
    help = "Run the site, with its own worker unless HOLDOUT_BROKER_URL is set."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets the classroom in")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="add a simulated class")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            server = waitress.create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                threads=8,
                connection_limit=900,
                asyncore_use_poll=True,
                max_request_body_size=MAX_TABLE_BYTES + 2**20,
                clear_untrusted_proxy_headers=False,
            )
        except (OSError, ValueError) as error:
            raise CommandError(f"Can't listen on {host}:{port} ({error}). Try --port.") from None
        call_command("migrate", verbosity=0)
        address = f"http://{host}:{port}"
        settings.ADDRESS_FILE.write_text(address)
        if not settings.BROKER_URL:
            take_back_claims()
            start_workers()
        self.stdout.write(f"Holdout is at {public_url('/')}")
        if not User.objects.exists():
            first = create_user(name="Organizer", may_create_courses=True)
            self.stdout.write(f"Sign in once with {public_url(issue_sign_in_link(user=first))}")
        self.stdout.flush()
        with suppress(KeyboardInterrupt):
            server.run()
        queue.stop_children()
