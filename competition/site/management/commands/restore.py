from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from competition.core.errors import Refusal
from competition.organize.housekeeping.backup import restore


class Command(BaseCommand):
    help = "Read an archive made by `holdout backup` into an installation that nobody has used."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            restore(file)
        except (Refusal, OSError) as error:
            raise CommandError(error) from None
        self.stdout.write("Restored. Start the server, or restart it if it is running.")
