"""PostgreSQL behind a real PgBouncer, and over TLS."""

import os
import shutil
import sys
from contextlib import contextmanager

import psycopg
import pytest

from tests.support.fleet import call
from tests.support.network import free_port, serving, system_program
from tests.support.postgres import Postgres
from tests.support.server import CHECKOUT, Server
from tests.support.tls import self_signed

# After every transaction the session is wiped, as if the next went to another one.
PGBOUNCER = """
[databases]
postgres = host={folder} port={backend} user=hookwatch
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = {mode}
server_reset_query = DISCARD ALL
server_reset_query_always = 1
"""
IS_ENCRYPTED = """
from django.db import connection
connection.ensure_connection()
print(connection.connection.pgconn.ssl_in_use)"""
CURSORS_IN_A_SNAPSHOT = """
from django.db import connection
from dashboard.trail import bulk
from dashboard.trail.models import Entry
with bulk.snapshot(), connection.cursor() as cursor:
    next(rows := Entry.objects.iterator(1))
    print(cursor.execute("SELECT count(*) FROM pg_cursors").fetchone()[0])
    rows.close()"""


@pytest.fixture(scope="module")
def postgres():
    with Postgres(port=free_port()) as postgres:
        yield postgres


def offer_tls(postgres, is_offered):
    pem = self_signed(postgres.folder / "server.pem")
    pem.chmod(0o600)
    if postgres.user:
        shutil.chown(pem, postgres.user)
    settings = f"ssl = {is_offered}\nssl_cert_file = '{pem}'\nssl_key_file = '{pem}'\n"
    (postgres.folder / "data/postgresql.auto.conf").write_text(settings)
    postgres.restart()
    return f"postgresql://hookwatch@127.0.0.1:{postgres.port}/postgres"


@contextmanager
def pgbouncer(postgres, mode):
    port, file = free_port(), postgres.folder / "pgbouncer.ini"
    places = {"folder": postgres.folder, "backend": postgres.port, "port": port}
    file.write_text(PGBOUNCER.format(mode=mode, **places))
    with serving(port, system_program("pgbouncer"), "--quiet", file, user=postgres.user):
        yield f"postgresql://hookwatch@127.0.0.1:{port}/postgres"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One data folder for the module's one database."""
    return tmp_path_factory.mktemp("server")


def test_erasure_packs_and_backups_work_in_transaction_mode(postgres, folder, tmp_path):
    word = "marmalade-" + os.urandom(6).hex()
    with pgbouncer(postgres, "transaction") as url:
        server = Server(folder, DATABASE_URL=url)
        server.run("public-key")  # It migrates, through the pooler.
        server.store(call(f"echo {word}", verdict="blocked", rule="a-rule"))

        erased = server.run("erase", "--secret-stdin", "--reason=Leaked", "--apply", stdin=word)
        server.run("export", "--format=evidence", "--output", tmp_path / "pack.zip")
        server.run("backup", "--output", tmp_path / "backup.zip")

        assert "Erased 1 entry." in erased.stdout
        assert word not in str(server.entries())
        server.assert_intact()
        assert server.shell(CURSORS_IN_A_SNAPSHOT) == "1\n"  # So a backup still streams its rows.


def test_statement_mode_is_refused_at_start_up(postgres, folder):
    with pgbouncer(postgres, "statement") as url:
        done = Server(folder, DATABASE_URL=url).run("worker", check=False)
    assert done.returncode == 1
    assert "set its pool_mode to transaction or session" in done.stderr


def test_tls_is_kept_when_the_home_folder_is_hidden(postgres, folder, tmp_path):
    url = offer_tls(postgres, True)
    (home := tmp_path / "home").mkdir(mode=0)  # What ProtectHome=yes shows a service.
    as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    python = [*as_user, sys.executable]

    alone = Server(folder, program=python, HOME=str(home))
    libpq = f"import psycopg; print(psycopg.connect({url!r}).pgconn.ssl_in_use)"
    assert alone.run("-c", libpq).stdout == "False\n"

    program = [*python, CHECKOUT / "manage.py"]
    server = Server(folder, program=program, HOME=str(home), DATABASE_URL=url)
    assert server.shell(IS_ENCRYPTED) == "True\n"
    home.rmdir()


def test_any_other_fall_back_to_plain_text_is_refused(postgres, folder, tmp_path):
    (certificate := tmp_path / "client.pem").write_text("not a certificate")
    url = f"{offer_tls(postgres, True)}?sslcert={certificate}"
    with psycopg.connect(url) as connection:
        assert not connection.pgconn.ssl_in_use

    done = Server(folder, DATABASE_URL=url).run("public-key", check=False)

    assert "PostgreSQL offers TLS, but it could not be used" in done.stderr
    assert Server(folder, DATABASE_URL=f"{url}&sslmode=disable").run("public-key").stdout


def test_a_database_without_tls_is_still_used(postgres, folder):
    assert Server(folder, DATABASE_URL=offer_tls(postgres, False)).run("public-key").stdout
