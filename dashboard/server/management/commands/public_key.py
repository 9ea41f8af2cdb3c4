from typing import Any

from dashboard.server.command import ServerCommand
from dashboard.trail.tree import verifier_key


class Command(ServerCommand):
    help = "Print the key that verifies the trail's checkpoints."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(verifier_key())
