import subprocess

from django.conf import settings
from django.db import connection


def everything_stored():
    """All the tables, in lower case. On SQLite, the files themselves."""
    if connection.vendor == "sqlite":
        files = settings.DATA_DIR.glob("test.sqlite3*")
        # In another process: closing a file here would drop SQLite's locks on it.
        return subprocess.run(["cat", *files], capture_output=True, check=True).stdout.lower()
    with connection.cursor() as cursor:
        dump = []
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            dump.append(repr(cursor.fetchall()))
    return "".join(dump).encode().lower()
