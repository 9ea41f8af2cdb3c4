"""Refuse to start on a database or a Redis that would fail later, or fail unnoticed."""

from contextlib import suppress

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connection, transaction
from redis import Redis, RedisError, ResponseError

from collector.protocol import is_older
from dashboard.ingest import queue

SAMPLED_KEYS = 200  # Enough for every shard of a cluster to get some.
_TLS_IS_NOT_OFFERED = ("server does not support SSL", "pg_hba.conf")


def check_database() -> None:
    if connection.vendor == "postgresql":
        connection.ensure_connection()
        _check_tls()
        _check_transactions()


def _check_tls() -> None:
    """With its default, sslmode=prefer, libpq falls back to plain text after any TLS failure."""
    session = connection.connection.pgconn
    mode = next(option.val for option in session.info if option.keyword == b"sslmode")
    if mode != b"prefer" or session.ssl_in_use or not session.hostaddr:
        return
    driver = connection.Database  # type: ignore[attr-defined]
    try:
        driver.connect(**connection.get_connection_params() | {"sslmode": "require"}).close()
    except driver.OperationalError as error:
        if not any(words in str(error) for words in _TLS_IS_NOT_OFFERED):
            raise CommandError(
                f"PostgreSQL offers TLS, but it could not be used: {error}\n"
                "Fix that, or add ?sslmode=disable to DATABASE_URL to go without encryption."
            ) from None


def _check_transactions() -> None:
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError as error:
        raise CommandError(
            f"The database refuses transactions: {error}\n"
            "If DATABASE_URL names PgBouncer, set its pool_mode to transaction or session."
        ) from None


def check_redis() -> None:
    if not settings.EXTERNAL_REDIS_URL:
        return
    with Redis.from_url(settings.REDIS_URL, socket_timeout=5) as client:
        pipeline = client.pipeline(transaction=False)
        for number in range(SAMPLED_KEYS):
            pipeline.exists(queue.receipt_key(str(number)))
        try:
            pipeline.execute()
            _check_version(client)
        except ResponseError as error:
            raise CommandError(
                f"The Redis at REDIS_URL cannot be used: {type(error).__name__}: {error}\n"
                "One node must serve every key: a single Redis, or database 0 of a cluster that "
                "has one shard."
            ) from None
        except RedisError:
            return  # It may be starting too. If it stays away, the worker raises an alert.


def _check_version(client: Redis) -> None:
    with suppress(ResponseError):  # An ACL may forbid INFO.
        version = str(client.info("server").get("redis_version", ""))
        if is_older(version, f"{queue.OLDEST_REDIS}.0.0"):
            raise CommandError(
                f"The Redis at REDIS_URL is version {version}, and Hookwatch needs Redis "
                f"{queue.OLDEST_REDIS} or later, or Valkey. Upgrade it. It holds nothing that "
                "needs to be kept."
            )
