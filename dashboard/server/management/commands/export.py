import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from dashboard.exports.formats import FORMATS
from dashboard.exports.forms import ExportForm
from dashboard.exports.selection import begin_export
from dashboard.server.command import ServerCommand, require_valid
from dashboard.trail.filters import FILTERS
from dashboard.trail.log import COMMAND_LINE
from dashboard.trail.models import FACETS


class Command(ServerCommand):
    help = "Export the trail, or the entries of the actions that match the feed's filters."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", required=True, type=str.lower, choices=FORMATS)
        parser.add_argument("--output", required=True, metavar="FILE", help="or - for stdout")
        parser.add_argument("-q", "--q", "--text", dest="q", help="text to search for")
        for end in ("from", "to"):
            parser.add_argument(f"--{end}", metavar="TIME", help="like 2027-01-31 18:00, or 7d")
        parser.add_argument("--zone", help="that those times are in, if not UTC")
        parser.add_argument("--session", metavar="KEY")
        for facet in FACETS:
            parser.add_argument(f"--{facet}", action="append", help="may be given again")
            parser.add_argument(f"--not-{facet}", action="append", metavar=facet.upper())

    def handle(self, *args: Any, format: str, output: str, **options: Any) -> None:
        form = ExportForm({**options, "format": format})
        require_valid(form)
        for name in FILTERS:  # An unset variable must not export everything.
            if options[name] is not None and name not in (*form.chosen, "zone"):
                raise CommandError(
                    f"--{name.replace('_', '-')} is blank. Give it a value, or leave it out."
                )
        pieces = FORMATS[format].write(begin_export(form, format, actor=COMMAND_LINE))
        try:
            if output == "-":
                sys.stdout.buffer.writelines(pieces)
            else:
                write_whole(Path(output), pieces)
        except OSError as error:
            raise CommandError(f"{output} was not written: {error.strerror}.") from error


def write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    """A failure leaves no half file that could pass for an export."""
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as stream:
            stream.writelines(pieces)
        return
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".hookwatch-export-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
