from dashboard.server.command import ServerCommand
from dashboard.trail.signing import sign_checkpoint


class Command(ServerCommand):
    help = "Print a signed statement of the trail's size and root, to keep outside the server."

    def handle(self, **options: object) -> None:
        self.stdout.write(sign_checkpoint(to_hand_out=True).note)
