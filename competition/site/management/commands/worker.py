import socket
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import OperationalError, connection

from competition.core import queue
from competition.site.upgrade import is_current
from competition.site.worker import start_workers, until_stopped


class Command(BaseCommand):
    help = "Score submissions and run jobs from the broker in HOLDOUT_BROKER_URL."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="fail unless one is alive on this machine"
        )

    def handle(self, *args: Any, check: bool, **options: Any) -> None:
        if check:
            if (
                not queue.live_workers()
                .filter(name__startswith=f"{socket.gethostname()}:")
                .exists()
            ):
                raise CommandError("No worker on this machine has been seen lately.")
            return
        if not settings.BROKER_URL:
            raise CommandError(
                "Set HOLDOUT_BROKER_URL. Without one, `holdout serve` is the worker."
            )
        with until_stopped():
            while not _database_ready():
                self.stderr.write("Waiting for `holdout serve` to prepare the database.")
                time.sleep(2)
            start_workers()
            self.stdout.write("The worker is running.")
            self.stdout.flush()
            while True:
                time.sleep(60)


def _database_ready() -> bool:
    try:
        return is_current()
    except OperationalError:
        return False
    finally:
        connection.close()
