from typing import Any

from django.contrib.auth.forms import SetPasswordForm
from django.core.management import CommandError, CommandParser

from dashboard.accounts import two_factor
from dashboard.accounts.models import User
from dashboard.accounts.users import change_password
from dashboard.server.command import ServerCommand, read_password, require_valid
from dashboard.trail.log import COMMAND_LINE


class Command(ServerCommand):
    """In place of Django's own, which would leave no entry in the trail."""

    help = "Give a user a new password, sign them out everywhere, and lift any lockout."
    is_watched = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--password-stdin", action="store_true", help="do not prompt for it")
        parser.add_argument(
            "--reset-code", action="store_true", help="remove their authenticator app"
        )

    def handle(self, name: str, password_stdin: bool, **options: Any) -> None:
        user = User.objects.filter(username=name, sso_subject="").first()
        if user is None:
            raise CommandError(f"There is no user {name} with a password.")
        password, again = read_password(from_stdin=password_stdin)
        form = SetPasswordForm(user, {"new_password1": password, "new_password2": again})
        require_valid(form)
        change_password(form.save(commit=False), actor=COMMAND_LINE)
        if options["reset_code"]:
            two_factor.turn_off(user, actor=COMMAND_LINE)
        self.stdout.write(f"Changed the password of {user}.")
