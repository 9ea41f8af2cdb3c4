from typing import Any

from dashboard.activity.models import Action
from dashboard.activity.rebuilding import rebuild
from dashboard.server.command import ServerCommand


class Command(ServerCommand):
    help = "Work out the feed's rows, the counts and the search index again, from the trail."

    def handle(self, *args: Any, **options: Any) -> None:
        rebuild(self.show_progress)
        self.stdout.write(f"Rebuilt {Action.objects.count():,} actions.")
