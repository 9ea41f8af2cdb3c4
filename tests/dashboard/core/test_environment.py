import sqlite3
from contextlib import closing

import pytest
from django.core.exceptions import ImproperlyConfigured

from dashboard.core import environment


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("", ""),
        ("https://Hookwatch.Example:443/ ", "https://hookwatch.example"),
        ("https://hookwatch.example:8443", "https://hookwatch.example:8443"),
        ("http://[::1]:80", "http://[::1]"),
    ],
)
def test_the_address_is_spelled_as_a_browser_spells_it(monkeypatch, typed, origin):
    monkeypatch.setenv("HOOKWATCH_URL", typed)
    assert environment.public_url() == origin


@pytest.mark.parametrize("host", ["[a", "a.example:port", "a.example?b", "me@a.example", "a/b"])
def test_what_is_not_an_origin_is_refused(monkeypatch, host):
    monkeypatch.setenv("HOOKWATCH_URL", f"https://{host}")
    with pytest.raises(ImproperlyConfigured, match="HOOKWATCH_URL"):
        environment.public_url()


def test_a_postgresql_socket_is_named_by_its_escaped_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", "postgresql://hookwatch@%2Frun%2Fpostgresql/trail")
    config = environment.database(tmp_path)
    assert (config["HOST"], config["NAME"]) == ("/run/postgresql", "trail")


def test_sqlite_empties_the_drives_cache_at_each_commit(monkeypatch, tmp_path):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    with closing(sqlite3.connect(tmp_path / "database")) as database:
        database.executescript(environment.database(tmp_path)["OPTIONS"]["init_command"])
        assert database.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_the_operators_own_options_for_postgresql_are_kept(monkeypatch, tmp_path):
    query = "sslcert=/etc/client.pem&connect_timeout=3&application_name=audit"
    monkeypatch.setenv("DATABASE_URL", f"postgresql://hookwatch@db.example/trail?{query}")
    monkeypatch.setattr(environment, "_is_home_hidden", lambda: True)

    options = environment.database(tmp_path, "hookwatch-1")["OPTIONS"]

    assert "sslcertmode" not in options
    assert (options["connect_timeout"], options["application_name"]) == (3, "audit hookwatch-1")


@pytest.mark.parametrize("value", ["plain", "$HOME", r"a\$b"])
def test_a_secret_is_read_as_it_is_from_a_variable_or_a_file(monkeypatch, tmp_path, value):
    monkeypatch.setenv("A_SECRET", value)
    assert environment.secret("A_SECRET") == value

    (tmp_path / "secret").write_text(f"{value}-2\n")
    monkeypatch.setenv("A_SECRET_FILE", str(tmp_path / "secret"))
    assert environment.secret("A_SECRET") == f"{value}-2"


@pytest.mark.parametrize(("typed", "value"), [("", 24), ("3", 3)])
def test_a_blank_number_has_its_default(monkeypatch, typed, value):
    monkeypatch.setenv("A_COUNT", typed)
    assert environment.count("A_COUNT", 24) == value


@pytest.mark.parametrize("typed", ["0", "-1", "1.5", "many"])
def test_a_bad_number_gets_a_hint(monkeypatch, typed):
    monkeypatch.setenv("A_COUNT", typed)
    with pytest.raises(ImproperlyConfigured, match="A_COUNT must be a whole number above 0"):
        environment.count("A_COUNT", 24)
