from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from dashboard.devices import roster
from dashboard.devices.people import import_people
from dashboard.display import visible
from dashboard.server.command import ServerCommand
from dashboard.trail.log import COMMAND_LINE


class Command(ServerCommand):
    help = "Show the people and teams in a CSV file, and with --apply import them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--apply", action="store_true")

    def handle(self, *args: Any, file: Path, apply: bool, **options: Any) -> None:
        try:
            with file.open("rb") as opened:
                rows = roster.read(roster.decode(opened.read(roster.MAX_BYTES + 1)))
        except roster.BadRoster as error:
            raise CommandError(error) from None
        for row in (each for each in rows if not each.error):
            self.stdout.write(visible(f"{row.email}\t{row.team}"))
        if errors := [f"Row {row.number}: {row.error}" for row in rows if row.error]:
            raise CommandError("\n".join(["Nothing was imported.", *errors]))
        if apply:
            import_people(((row.email, row.team) for row in rows), actor=COMMAND_LINE)
