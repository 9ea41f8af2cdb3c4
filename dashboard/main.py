"""The `hookwatch-server` command: Django's management utility, with our settings."""

import gc
import os
import sys
from importlib.util import find_spec

from collector import __version__

DJANGO_COMMANDS = ("shell", "dbshell", "migrate", "makemigrations", "showmigrations", "sqlmigrate")


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):  # Django would give its own.
        print(f"hookwatch-server {__version__}")
        return
    if find_spec("django") is None:
        sys.exit("The server needs the `server` extra: install Hookwatch as 'PATH[server]'.")
    gc.disable()  # What Django loads is never garbage, and searching it slows every command.
    import django
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands

    os.environ["DJANGO_SETTINGS_MODULE"] = "dashboard.settings"
    try:
        settings.INSTALLED_APPS  # noqa: B018
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    argv = ["hookwatch-server", *sys.argv[1:]]
    if argv[1:] in ([], ["help"], ["-h"], ["--help"]):
        print(usage())
        return
    if not argv[1].startswith("-"):
        argv[1] = argv[1].replace("-", "_")  # A command is a module: public-key is public_key.
    django.setup()
    gc.freeze()
    gc.enable()
    app = get_commands().get(argv[1], "dashboard.")
    if not app.startswith("dashboard.") and argv[1] not in DJANGO_COMMANDS:
        sys.exit(f"Django's `{argv[1]}` is not for this server, whose changes all go in the trail.")
    execute_from_command_line(argv)


def usage() -> str:
    """List our own commands, without Django's."""
    import django
    from django.core.management import get_commands, load_command_class

    django.setup()
    lines = ["usage: hookwatch-server COMMAND [--help]\n"]
    for name, app in sorted(get_commands().items()):
        if app.startswith("dashboard."):
            lines.append(f"  {name.replace('_', '-'):16}{load_command_class(app, name).help}")
    return "\n".join(lines)
