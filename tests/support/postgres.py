import atexit
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

IS_CHOSEN = os.environ.get("HOOKWATCH_TEST_DATABASE") == "postgresql"


class Postgres(AbstractContextManager):
    """A new cluster. Without a `port` it has only a unix socket, which any namespace can reach."""

    def __init__(self, port=None, fsync=True):
        self.port = port
        self.fsync = fsync
        self.pg_ctl = shutil.which("pg_ctl") or max(
            Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
        )
        if not self.pg_ctl:
            pytest.skip("needs PostgreSQL's pg_ctl")
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        self.folder = Path(tempfile.mkdtemp(dir="/tmp"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self._control("init", "-o", "-U hookwatch -A trust -E UTF8 --no-locale --no-sync")
        self.start()

    def start(self, check=True):
        address = f"-h 127.0.0.1 -p {self.port}" if self.port else "-h ''"
        options = f"{address} -k {self.folder} -c fsync={self.fsync}"
        return not self._control("start", "-l", f"{self.folder}/log", "-o", options, check=check)

    def restart(self):
        self._control("stop")
        self.start()

    @property
    def pid(self):
        return int((self.folder / "data/postmaster.pid").read_text().split()[0])

    def url(self, name="postgres"):
        return f"postgresql://hookwatch@{quote(str(self.folder), safe='')}/{name}"

    def new_database(self, like="template1"):
        name = f"db_{secrets.token_hex(6)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like}")
        return self.url(name)

    def __exit__(self, *error):
        self._control("stop", "-m", "immediate", check=False)
        shutil.rmtree(self.folder)

    def _control(self, *arguments, check=True):
        command = [self.pg_ctl, "--silent", "-D", f"{self.folder}/data", *arguments]
        return subprocess.run(command, user=self.user, cwd=self.folder, check=check).returncode


@cache
def shared():
    """The test run's own. It does not wait for the disk, so a benchmark starts another."""
    cluster = Postgres(fsync=False)
    atexit.register(cluster.__exit__)
    return cluster
