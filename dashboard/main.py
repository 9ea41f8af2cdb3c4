"""The `hookwatch-server` command: Django's management utility, with our settings."""

import os
import sys
from importlib.util import find_spec

from collector import __version__


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):  # Django would give its own.
        print(f"hookwatch-server {__version__}")
        return
    if find_spec("django") is None:
        sys.exit("The server needs the `server` extra: install Hookwatch as 'PATH[server]'.")
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "dashboard.settings"
    try:
        settings.INSTALLED_APPS  # noqa: B018
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    argv = ["hookwatch-server", *sys.argv[1:]]
    if argv[1:] and not argv[1].startswith("-"):
        argv[1] = argv[1].replace("-", "_")  # A command is a module: public-key is public_key.
    execute_from_command_line(argv)
