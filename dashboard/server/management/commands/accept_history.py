from django.core.management import CommandError

from dashboard.proofs.succession import FORKED
from dashboard.server.command import ServerCommand
from dashboard.trail import log, signing


class Command(ServerCommand):
    help = "Go on from a database that differs from the last checkpoint. Later packs say so."

    def handle(self, **options: object) -> None:
        try:
            signing.sign_checkpoint()
        except signing.Forked:
            with log.altering():
                signing.rename_log(FORKED, actor=log.COMMAND_LINE)
            self.stdout.write(f"The trail goes on under a new name: {signing.verifier_key()}")
        else:
            raise CommandError("The database agrees with the last checkpoint. Nothing was changed.")
