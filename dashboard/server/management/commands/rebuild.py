from django.core.management import CommandError

from dashboard.activity import rebuilding
from dashboard.activity.models import Action
from dashboard.server.command import ServerCommand
from dashboard.trail.models import Skip


class Command(ServerCommand):
    help = "Work out the feed's rows, the counts and the search index again, from the trail."

    def handle(self, **options: object) -> None:
        rebuilding.start()
        rebuilding.settle(self.show_progress)
        self.stdout.write(f"Rebuilt {Action.objects.count():,} actions.")
        if skip := Skip.of_activity().first():
            raise CommandError(f"Entry {skip.seq} still raises {skip.error}, and was skipped.")
