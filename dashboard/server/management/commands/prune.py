from typing import Any

from dashboard.files import locked
from dashboard.retention import clock_checks
from dashboard.retention.pruning import prune
from dashboard.server.command import ServerCommand


class Command(ServerCommand):
    help = "Delete the entries that are past their retention. A worker does this hourly."

    def handle(self, *args: Any, **options: Any) -> None:
        with locked("pruning"):
            self.stdout.write(f"Pruned {prune():,} entries.")
        if trouble := clock_checks.trouble():
            self.stderr.write(f"{trouble.title}. {trouble.text}")
