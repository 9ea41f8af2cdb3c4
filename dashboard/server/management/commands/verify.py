from django.core.management import CommandError

from dashboard.compliance.integrity import checking
from dashboard.core.files import locked
from dashboard.server.command import ServerCommand
from dashboard.trail.log import COMMAND_LINE
from dashboard.trail.models import Skip


class Command(ServerCommand):
    help = "Check the trail, and all that derives from it. A worker does this daily."

    def handle(self, **options: object) -> None:
        with locked("checking"):
            check = checking.run(actor=COMMAND_LINE)
        if check.fault:
            raise CommandError(check.fault)
        self.stdout.write(str(check))
        if skipped := Skip.of_activity().values("seq").distinct().count():
            self.stderr.write(f"Skipped entries that wait for a rebuild: {skipped:,}.")
