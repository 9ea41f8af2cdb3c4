from django.utils import timezone

from dashboard.compliance.retention.clock_checks import confirm_clock
from dashboard.server.command import ServerCommand
from dashboard.trail.log import COMMAND_LINE


class Command(ServerCommand):
    help = "Confirm that the clock is right after a long shutdown, so that pruning resumes."

    def handle(self, **options: object) -> None:
        if confirm_clock(actor=COMMAND_LINE):
            self.stdout.write(f"Confirmed: it is {timezone.now():%Y-%m-%d %H:%M} UTC.")
        else:
            self.stdout.write("The clock is not in doubt. Nothing was changed.")
