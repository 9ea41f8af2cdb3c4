import pytest
from django.core.exceptions import ImproperlyConfigured

from dashboard import environment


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
