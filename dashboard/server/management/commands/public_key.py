from django.core.management import CommandParser

from dashboard.server.command import ServerCommand
from dashboard.trail.signing import verifier_keys


class Command(ServerCommand):
    help = "Print the key that verifies the trail's checkpoints, and any that came before it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--current", action="store_true", help="leave the earlier ones out")

    def handle(self, current: bool, **options: object) -> None:
        self.stdout.write(",".join(verifier_keys()[: 1 if current else None]))
