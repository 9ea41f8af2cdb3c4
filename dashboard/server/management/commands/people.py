from pathlib import Path

from django.core.management import CommandError, CommandParser

from dashboard.core.display import visible
from dashboard.devices import people_csv
from dashboard.devices.people import import_people
from dashboard.server.command import ServerCommand
from dashboard.trail.log import COMMAND_LINE


class Command(ServerCommand):
    help = "Show the people and teams in a CSV file, and with --apply import them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--apply", action="store_true")
        parser.add_argument(
            "--encoding", default="", help="such as cp1252 or shift-jis, for a file not in UTF-8"
        )

    def handle(self, file: Path, apply: bool, encoding: str, **options: object) -> None:
        try:
            with file.open("rb") as opened:
                text = people_csv.decode(opened.read(people_csv.MAX_BYTES + 1), encoding)
            rows, note = people_csv.read(text)
        except people_csv.WrongEncoding as error:
            raise CommandError(
                f"{error} Name its encoding, as in --encoding cp1252, or save it as CSV in UTF-8."
            ) from None
        except people_csv.BadFile as error:
            raise CommandError(error) from None
        if note:
            self.stderr.write(note)
        for row in (each for each in rows if not each.error):
            self.stdout.write(visible(f"{row.email}\t{row.team}"))
        if errors := [f"Row {row.number}: {row.error}" for row in rows if row.error]:
            raise CommandError("\n".join(["Nothing was imported.", *errors]))
        if apply:
            import_people(rows, actor=COMMAND_LINE, source=file.name)
