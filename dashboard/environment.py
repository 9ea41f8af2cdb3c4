"""Read settings from the environment. A bad value stops start-up, with a hint."""

import os
import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured


def secret(name: str) -> str:
    """The variable `name`, or the contents of the file that `name`_FILE names."""
    path = os.environ.get(f"{name}_FILE")
    try:
        return Path(path).read_text().strip() if path else os.environ.get(name, "")
    except OSError as error:
        raise ImproperlyConfigured(f"{name}_FILE cannot be read: {error}") from None


def count(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal() or not int(value):
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, such as {default}.")
    return int(value)


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each) for each in os.environ.get(name, "").replace(",", " ").split()]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must be like 10.0.0.0/8,127.0.0.1: {error}.") from None


def public_url() -> str:
    """Spelled as a browser spells an origin, because forms and sockets are checked against it."""
    url = os.environ.get("HOOKWATCH_URL", "").strip().rstrip("/").lower()
    if url and not re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f]*:[0-9a-f:]+\])(:\d{1,5})?", url):
        raise ImproperlyConfigured(
            "HOOKWATCH_URL must be an address without a path, such as https://hookwatch.example."
        )
    return url.removesuffix(":443" if url.startswith("https:") else ":80")


def redis_url() -> str:
    url = secret("REDIS_URL")
    if url and not url.startswith(("redis://", "rediss://", "unix://")):
        raise ImproperlyConfigured("REDIS_URL must start with redis://, rediss:// or unix://.")
    return url


def database(data_dir: Path) -> dict[str, Any]:
    config: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": data_dir / "hookwatch.sqlite3",
    }
    if url := secret("DATABASE_URL"):
        if not url.startswith(("postgres://", "postgresql://", "sqlite://")):
            raise ImproperlyConfigured("DATABASE_URL must start with postgresql:// or sqlite://.")
        config = environ.Env.db_url_config(url)
    if config["ENGINE"].endswith("sqlite3"):
        config["OPTIONS"] = {
            # FULL, because a device forgets an event as soon as we say that it is committed.
            "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
        }
    return config
