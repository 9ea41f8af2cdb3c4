from typing import Any

from django.core.management import CommandParser

from dashboard.devices.enrolment import invite_person
from dashboard.devices.forms import InviteForm
from dashboard.server.command import ServerCommand, require_valid
from dashboard.trail.log import COMMAND_LINE


class Command(ServerCommand):
    help = "Print a one-time token for `hookwatch enroll`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--person", required=True, metavar="EMAIL")

    def handle(self, *args: Any, person: str, **options: Any) -> None:
        form = InviteForm({"email": person})
        require_valid(form)
        _, token = invite_person(form.cleaned_data["email"], actor=COMMAND_LINE)
        self.stdout.write(token)
