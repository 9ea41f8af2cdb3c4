from django.core.management import CommandParser

from dashboard.policies.rules.publishing.envelopes import rotate_policy_key
from dashboard.server.command import ServerCommand
from dashboard.trail import log, signing


class Command(ServerCommand):
    help = "Replace the key that signs checkpoints, or policies. The old key signs the new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("key", nargs="?", default="trail", choices=("trail", "policy"))

    def handle(self, key: str, **options: object) -> None:
        with log.altering():  # No export or backup is signed or made with half of each.
            (signing.rotate_key if key == "trail" else rotate_policy_key)(actor=log.COMMAND_LINE)
        if key == "trail":
            self.stdout.write(f"The new key is {signing.verifier_key()}")
        self.stdout.write("Make a new backup: the earlier ones hold the old key.")
