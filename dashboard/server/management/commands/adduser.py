from typing import Any

from django.core.management import CommandParser

from dashboard.accounts.forms import NewUserForm
from dashboard.accounts.models import Role
from dashboard.accounts.users import add_user
from dashboard.server.command import ServerCommand, read_password, require_valid
from dashboard.trail.log import COMMAND_LINE


class Command(ServerCommand):
    help = "Make a user of the dashboard."
    is_watched = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", required=True, type=str.lower, choices=Role.values)
        parser.add_argument("--email", default="", help="theirs as a developer, if they are one")
        parser.add_argument("--password-stdin", action="store_true", help="do not prompt for it")

    def handle(self, name: str, role: str, password_stdin: bool, **options: Any) -> None:
        password, again = read_password(from_stdin=password_stdin)
        form = NewUserForm(options | {"username": name, "password1": password, "password2": again})
        require_valid(form)
        user = add_user(form.save(commit=False), role, actor=COMMAND_LINE)
        self.stdout.write(f"Added {user} as {role}.")
