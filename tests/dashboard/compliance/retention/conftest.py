import io

import pytest
from django.core.management import call_command


@pytest.fixture
def erase(monkeypatch):
    def erase(secret="", person=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{secret}\n"))
        what = ["--person", person] if person else ["--secret-stdin"]
        call_command("erase", *what, "--reason", "It has to go", "--apply")

    return erase
