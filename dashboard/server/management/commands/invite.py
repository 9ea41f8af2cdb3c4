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
        parser.add_argument("--team", default="", help="put the person in this team")

    def handle(self, *args: Any, person: str, team: str, **options: Any) -> None:
        form = InviteForm({"email": person, "team": team})
        require_valid(form)
        _, token = invite_person(**form.cleaned_data, actor=COMMAND_LINE)
        self.stdout.write(token)
