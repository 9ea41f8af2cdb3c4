"""The `hookwatch-server` command: Django's management utility, with our settings."""

import gc
import os
import sys
from importlib.util import find_spec

from collector import __version__

DJANGO_COMMANDS = ("shell", "dbshell", "makemigrations", "showmigrations", "sqlmigrate")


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
    from django.core.management import execute_from_command_line, get_commands, load_command_class
    from django.db import OperationalError

    os.environ["DJANGO_SETTINGS_MODULE"] = "dashboard.settings"
    try:
        settings.INSTALLED_APPS  # noqa: B018
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    argv = ["hookwatch-server", *sys.argv[1:]]
    django.setup()
    gc.freeze()
    gc.enable()
    if argv[1:] in ([], ["help"], ["-h"], ["--help"]):  # List only our own commands.
        ours = (each for each in sorted(get_commands().items()) if each[1].startswith("dashboard."))
        rows = (f"  {n.replace('_', '-'):16}{load_command_class(app, n).help}" for n, app in ours)
        print("\n".join(["usage: hookwatch-server COMMAND [--help]\n", *rows]))
        return
    if not argv[1].startswith("-"):
        argv[1] = argv[1].replace("-", "_")  # A command is a module: public-key is public_key.
    app = get_commands().get(argv[1], "dashboard.")
    if not app.startswith("dashboard.") and argv[1] not in DJANGO_COMMANDS:
        sys.exit(f"Django's `{argv[1]}` is not for this server, whose changes all go in the trail.")
    try:
        execute_from_command_line(argv)
    except OperationalError as error:  # Django's own commands would show a traceback.
        sys.exit(f"The database cannot be used: {error}")
