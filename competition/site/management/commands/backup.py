from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from competition.core.errors import Refusal
from competition.organize.housekeeping.backup import back_up


class Command(BaseCommand):
    help = (
        "Write the database and every stored file to one new archive. The server can keep running."
    )
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            damaged = back_up(file)
        except (Refusal, OSError) as error:
            raise CommandError(error) from None
        for problem in damaged:
            self.stderr.write(f"{problem} The backup is without it.")
        self.stdout.write(f"Wrote {file}. It holds hidden outcomes and sessions: keep it private.")
