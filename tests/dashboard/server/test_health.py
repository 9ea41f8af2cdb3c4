from asgiref.sync import async_to_sync
from django.core.management import call_command

from dashboard.ingest import queue


def test_it_is_healthy_only_while_events_are_being_stored(trail, client):
    response = client.get("/healthz")
    assert (response.status_code, response.json()["worker"]) == (503, "down")

    async_to_sync(queue.beat)()
    assert client.get("/healthz").status_code == 200

    async_to_sync(queue.report_trouble)("disk full")
    assert client.get("/healthz").status_code == 503


def test_it_names_redis_when_that_is_away(trail, client, settings, tmp_path):
    settings.REDIS_URL = f"unix://{tmp_path}/nothing.sock"
    assert client.get("/healthz").json() == {"database": "ok", "redis": "down", "worker": "down"}


def test_the_migrations_match_the_models(trail, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out
