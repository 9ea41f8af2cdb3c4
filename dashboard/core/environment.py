"""Read settings from the environment. A bad value stops start-up, with a hint."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import environ
from django.core.exceptions import ImproperlyConfigured


def secret(name: str) -> str:
    """The variable `name`, or the contents of the file that `name`_FILE names."""
    try:  # `FileAwareEnv` would take a secret that starts with $ for the name of another variable.
        return str(environ.FileAwareMapping().get(name, "")).strip()
    except OSError as error:
        raise ImproperlyConfigured(f"{name}_FILE cannot be read: {error}") from None


def count(name: str, default: int) -> int:
    with suppress(ValueError):
        if (value := environ.Env().int(name) if os.environ.get(name) else default) > 0:
            return int(value)
    raise ImproperlyConfigured(f"{name} must be a whole number above 0, such as {default}.")


def networks(name: str, default: str = "") -> list[IPv4Network | IPv6Network]:
    try:
        return list(map(ip_network, os.environ.get(name, default).replace(",", " ").split()))
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must be like 10.0.0.0/8,127.0.0.1: {error}.") from None


def public_url() -> str:
    """HOOKWATCH_URL as a browser spells an origin, since forms and sockets must match it."""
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


def choice(name: str, *choices: str) -> str:
    value = os.environ.get(name, "").strip().lower() or choices[0]
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be {' or '.join(choices)}.")
    return value


class Oidc(NamedTuple):
    issuer: str
    client_id: str
    client_secret: str
    scope: str
    groups_claim: str
    groups: dict[str, set[str]]  # By role, the highest first.
    emails: dict[str, set[str]]  # By role too: addresses, and domains that start with @.


def oidc() -> Oidc | None:
    def given(name: str, default: str = "") -> str:
        return os.environ.get(f"HOOKWATCH_OIDC_{name}", "").strip() or default

    issuer = given("ISSUER").removesuffix("/.well-known/openid-configuration").rstrip("/")
    if not issuer:
        return None
    if not re.match(r"https://\w|http://(127\.0\.0\.1|localhost)(:\d+)?(/|$)", issuer):
        raise ImproperlyConfigured("HOOKWATCH_OIDC_ISSUER must start with https://.")

    def by_role(name: str, spelled: Callable[[str], str] = str) -> dict[str, set[str]]:
        lists = {role: given(f"{role.upper()}_{name}") for role in ("admin", "analyst", "auditor")}
        return {
            role: {spelled(each.strip()) for each in listed.split(",")} - {""}
            for role, listed in lists.items()
        }

    groups, emails = by_role("GROUPS"), by_role("EMAILS", str.lower)
    client = given("CLIENT_ID"), secret("HOOKWATCH_OIDC_CLIENT_SECRET")
    if not all(client) or not any([*groups.values(), *emails.values()]):
        raise ImproperlyConfigured(
            "Single sign-on also needs HOOKWATCH_OIDC_CLIENT_ID, HOOKWATCH_OIDC_CLIENT_SECRET, and "
            "groups in HOOKWATCH_OIDC_ADMIN_GROUPS, _ANALYST_GROUPS or _AUDITOR_GROUPS. If the "
            "provider sends no groups, list addresses in HOOKWATCH_OIDC_ADMIN_EMAILS and so on."
        )
    for each in set[str]().union(*emails.values()):
        if not re.fullmatch(r"[^\s@*]*@[\w.-]+", each):
            raise ImproperlyConfigured(
                f"{each} in HOOKWATCH_OIDC_…_EMAILS must be like ada@example.com or @example.com."
            )
    scope = " ".join(dict.fromkeys(["openid", *given("SCOPE", "email profile").split()]))
    # Amazon Cognito has a name of its own for the claim.
    usual_claim = "cognito:groups" if issuer.startswith("https://cognito-idp.") else "groups"
    return Oidc(issuer, *client, scope, given("GROUPS_CLAIM", usual_claim), groups, emails)


def database(data_dir: Path, process_name: str = "hookwatch") -> dict[str, Any]:
    config: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": data_dir / "hookwatch.sqlite3",
    }
    if url := secret("DATABASE_URL"):
        if not url.startswith(("postgres://", "postgresql://", "sqlite://")):
            raise ImproperlyConfigured("DATABASE_URL must start with postgresql:// or sqlite://.")
        config = environ.Env.db_url_config(url)
        config["HOST"] = unquote(config["HOST"])  # A socket's folder, as libpq spells it.
    if config["ENGINE"].endswith("sqlite3"):
        config["OPTIONS"] = {
            # FULL, because a device forgets an event as soon as we say that it is committed.
            # On macOS only fullfsync empties the drive's own cache. Elsewhere it does nothing.
            "init_command": (
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; "
                "PRAGMA cache_size = -8000; PRAGMA wal_autocheckpoint = 8000"
            ),
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
        }
    elif not find_spec("psycopg"):
        raise ImproperlyConfigured(
            "PostgreSQL needs the `postgres` extra: install Hookwatch as 'PATH[server,postgres]'."
        )
    else:
        config["ENGINE"] = "dashboard.core.postgresql"
        config["OPTIONS"] = _libpq_options(config.get("OPTIONS", {}), process_name)
    return config


def _libpq_options(given: dict[str, Any], process_name: str) -> dict[str, Any]:
    # Give up on a host that has gone silent, where the system would wait for hours.
    options: dict[str, Any] = {"keepalives_idle": 30, "keepalives_interval": 5}
    if "PGCONNECT_TIMEOUT" not in os.environ:
        options["connect_timeout"] = 30
    names_certificate = {*given, *os.environ} & {"sslcert", "service", "PGSSLCERT", "PGSERVICE"}
    if not names_certificate and _is_home_hidden():
        options["sslcertmode"] = "disable"
    # PostgreSQL keeps 63 bytes of the name.
    label = str(given.get("application_name", ""))[:40]
    return options | given | {"application_name": f"{label} {process_name}".strip()}


def _is_home_hidden() -> bool:
    """Whether HOME cannot be read, as under systemd's ProtectHome=yes or in some containers.

    libpq looks there for a client certificate. If it may not even look, TLS fails, and by default
    libpq then connects without it.
    """
    try:
        os.stat(os.path.expanduser("~/.postgresql/postgresql.crt"))
    except OSError as error:
        return isinstance(error, PermissionError)
    return False
