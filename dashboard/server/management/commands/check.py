from typing import Any

from django.core.management.commands import check

from dashboard.server import preflight
from dashboard.server.bootstrap import prepare


class Command(check.Command):
    help = "Run Django's checks of the settings. Add --deploy before going live."

    def handle(self, *args: Any, **options: Any) -> None:
        preflight.check_database()
        preflight.check_redis()
        prepare()  # It makes the secret key, which is among what is checked.
        super().handle(*args, **options)
