"""The address that the server listens on."""

import argparse
import http.client
import resource
import socket
import sys
from contextlib import closing

from django.conf import settings
from django.core.management import CommandError

MAX_OPEN_FILES = 65_536 if sys.platform == "linux" else 10_240  # macOS refuses more.
_REACHED_AT = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def add_port_argument(parser: argparse.ArgumentParser, default: int) -> None:
    parser.add_argument("--port", type=_port, default=default)


def add_address_arguments(parser: argparse.ArgumentParser) -> None:
    add_port_argument(parser, default=8000)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")


def _port(typed: str) -> int:
    if not typed.isdecimal() or not 0 < int(typed) < 65536:
        raise argparse.ArgumentTypeError("a port is a number from 1 to 65535")
    return int(typed)


def address(host: str, port: int) -> str:
    host = _REACHED_AT.get(host, host)
    return settings.PUBLIC_URL or f"http://{f'[{host}]' if ':' in host else host}:{port}"


def check_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise CommandError(
            f"Port {port} on {host} cannot be used: {error.strerror}. "
            "Choose another with --port, or with PORT= after make."
        ) from None


def allow_many_connections() -> None:
    """Every device holds one open, and a shell's usual limit is 1,024 files, or 256 on macOS."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, MAX_OPEN_FILES)
    if 0 <= soft < limit:
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))


def is_healthy(host: str, port: int) -> bool:
    with closing(http.client.HTTPConnection(_REACHED_AT.get(host, host), port, timeout=2)) as web:
        try:
            web.request("GET", "/healthz", headers={"Host": "localhost"})
            return web.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
