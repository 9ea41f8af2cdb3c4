import sys
from typing import Any

from django.core.management import CommandError, CommandParser
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string

from dashboard.compliance.retention import erasure_steps, secret_matcher
from dashboard.compliance.retention.forms import ErasureForm
from dashboard.compliance.retention.models import Place
from dashboard.core.display import visible
from dashboard.core.files import locked
from dashboard.server.command import ServerCommand, require_valid
from dashboard.trail.log import COMMAND_LINE


class Command(ServerCommand):
    help = "Preview the erasure of a leaked secret or of one person's data, or carry it out."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--secret-stdin", action="store_true", help="read the secret from stdin")
        what.add_argument("--person", metavar="EMAIL")
        parser.add_argument("--reason", required=True, metavar="TEXT")
        parser.add_argument("--apply", action="store_true", help="erase it. This cannot be undone")

    def handle(self, secret_stdin: bool, apply: bool, **options: Any) -> None:
        secret = sys.stdin.read(2 * secret_matcher.LONGEST) if secret_stdin else ""
        form = ErasureForm({**options, "secret": secret})
        require_valid(form)
        with locked("erasures"):
            erasure = erasure_steps.ask(**form.cleaned_data, actor=COMMAND_LINE)
            erasure_steps.run()
            erasure.refresh_from_db()
            self.stdout.write(render_to_string("compliance/erasure.txt", {"found": erasure.found}))
            if apply:
                erasure_steps.order(erasure, actor=COMMAND_LINE)
                erasure_steps.run()
                erasure.refresh_from_db()
            erasure_steps.withdraw(erasure, actor=COMMAND_LINE)
        if erasure.error:
            raise CommandError(erasure.error)
        if not apply:
            if places := [Place(*each) for each in erasure.found["remains"]]:
                self.stdout.write(f"The text would remain in these places:{_listed(places)}")
            self.stdout.write("Nothing was erased. Add --apply.")
            return
        self.stdout.write(f"Erased {erasure.erased:,} entr{pluralize(erasure.erased, 'y,ies')}.")
        if erasure.remains:
            raise CommandError(
                "The text is not fully erased. A running server finishes the erasure once it is "
                f"gone from these places:{_listed(erasure.places)}"
            )


def _listed(places: list[Place]) -> str:
    return "".join(f"\n- {visible(place.what)}. {place.advice}" for place in places)
