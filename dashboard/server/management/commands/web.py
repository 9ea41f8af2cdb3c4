from importlib import import_module

from django.conf import settings
from django.core.management import CommandParser
from django.utils.module_loading import import_string

from dashboard.server.command import ServerCommand
from dashboard.server.listening import add_address_arguments, allow_many_connections


class Command(ServerCommand):
    help = "Run Daphne alone. `serve` does this for you."
    uses_redis = True

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)

    def handle(self, host: str, port: int, **options: object) -> None:
        from dashboard.server import web  # Importing Daphne installs its event loop.

        application = import_string(settings.ASGI_APPLICATION)
        import_module(settings.ROOT_URLCONF)
        self.begin_serving("web")
        allow_many_connections()
        web.run(application, host, port)
