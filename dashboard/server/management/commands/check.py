from django.core.management.commands import check

from dashboard.server.command import ServerCommand


class Command(ServerCommand, check.Command):
    """Preparing the data folder makes the secret key, which is among what is checked."""

    help = "Run Django's checks of the settings. Add --deploy before going live."
    uses_redis = True
