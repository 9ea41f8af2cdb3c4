from pathlib import Path

from django.core.management import CommandError, CommandParser

from dashboard.server.backups import back_up
from dashboard.server.command import ServerCommand


class Command(ServerCommand):
    help = "Write the database and the keys to one file, while the server runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--output", required=True, type=Path, metavar="FILE")

    def handle(self, output: Path, **options: object) -> None:
        if output.exists() and not output.is_file():
            raise CommandError(f"{output} is not a file.")
        try:
            entries = back_up(output.resolve())
        except OSError as error:
            raise CommandError(f"{output} was not written: {error.strerror}.") from error
        self.stdout.write(f"{output} has {entries:,} entries. It holds the keys, so guard it.")
