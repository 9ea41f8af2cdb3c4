from dashboard.compliance.retention import clock_checks
from dashboard.compliance.retention.pruning import prune
from dashboard.core.files import locked
from dashboard.server.command import ServerCommand


class Command(ServerCommand):
    help = "Delete the entries that are past their retention. A worker does this hourly."

    def handle(self, **options: object) -> None:
        with locked("pruning"):
            self.stdout.write(f"Pruned {prune():,} entries.")
        if trouble := clock_checks.trouble():
            self.stderr.write(f"{trouble.title}. {trouble.text}")
