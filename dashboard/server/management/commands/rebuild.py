from typing import Any

from dashboard.server.command import ServerCommand
from dashboard.trail.models import Action
from dashboard.trail.rebuilding import rebuild


class Command(ServerCommand):
    help = "Work out the feed's rows, the counts and the search index again, from the trail."

    def handle(self, *args: Any, **options: Any) -> None:
        rebuild(self.show_progress)
        self.stdout.write(f"Rebuilt {Action.objects.count():,} actions.")
