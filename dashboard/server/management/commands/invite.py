from typing import Any

from django.core.management import CommandParser

from dashboard.devices.forms import ReusableInviteForm
from dashboard.devices.invitations import INVITATION_LIFE
from dashboard.server.command import ServerCommand, require_valid
from dashboard.trail.log import COMMAND_LINE


class Command(ServerCommand):
    help = "Print a token for `hookwatch enroll` or `hookwatch manage`."

    def add_arguments(self, parser: CommandParser) -> None:
        whose = parser.add_mutually_exclusive_group(required=True)
        whose.add_argument("--person", dest="email", metavar="EMAIL")
        whose.add_argument("--domain", help="for anyone whose address is there")
        parser.add_argument("--team", help="put the person in this team")
        parser.add_argument("--limit", default=1, help="how many devices it enrols")
        parser.add_argument("--days", default=INVITATION_LIFE.days, help="until it expires")
        parser.add_argument("--retire-hours", help="retire a device after so long a silence")
        parser.add_argument("--purpose", help="what to call it")

    def handle(self, purpose: str | None, **options: Any) -> None:
        whose = options["email"] or options["domain"] or "-"
        form = ReusableInviteForm(options | {"purpose": purpose or whose[:100]})
        require_valid(form)
        self.stdout.write(form.save(actor=COMMAND_LINE)[1])
