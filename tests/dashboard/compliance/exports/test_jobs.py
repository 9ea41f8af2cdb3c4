import pytest
from asgiref.sync import async_to_sync
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from dashboard.activity.models import Change
from dashboard.compliance.exports import jobs, writing
from dashboard.compliance.exports.models import Export
from dashboard.trail import reading
from tests.support.disk import fill
from tests.support.fleet import call


@pytest.fixture
def auditor(laptop, sign_in):
    laptop.store(*(call(f"echo {number}") for number in range(9)))
    return sign_in("auditor")


def ask(client, **sent):
    assert client.post("/exports/new/", {"format": "jsonl", **sent}).url == "/exports/"
    return Export.objects.first()


@async_to_sync
async def content(response):
    return b"".join([piece async for piece in response.streaming_content])


def test_it_is_written_later_and_each_step_is_logged(auditor):
    export = ask(auditor, q="echo 3")
    assert "waiting" in auditor.get("/exports/").text
    assert jobs.is_due()
    jobs.run()

    assert not jobs.is_due()
    assert "1 entry" in auditor.get("/exports/").text
    assert b"echo 3" in content(auditor.get(f"/exports/{export.pk}/1/download/"))
    assert auditor.get(f"/exports/{export.pk}/2/download/").status_code == 404
    steps = Change.objects.filter(actor="auditor").order_by("entry").values_list("kind", flat=True)
    assert list(steps) == ["export.started", "export.downloaded"]


def test_a_relative_period_is_settled_when_it_is_asked_for(sign_in, travel):
    travel("2091-07-10 12:00")
    auditor = sign_in("auditor")
    filters = ask(auditor, **{"from": "7d", "to": "yesterday", "zone": "Asia/Tokyo"}).filters
    assert (filters["from"], filters["to"]) == (
        "2091-07-03T21:00:00+09:00",
        "2091-07-10T00:00:00+09:00",
    )


def test_it_shows_progress_and_stops_when_it_is_cancelled(auditor, monkeypatch):
    export, seen = ask(auditor), []

    def lines(chunk):
        seen.append(Export.objects.get().percent)
        if len(seen) == 3:
            auditor.post(f"/exports/{export.pk}/delete/")
        return []

    monkeypatch.setattr(reading, "ENTRIES_PER_READ", 2)
    monkeypatch.setattr(jobs, "PROGRESS_SECONDS", 0)
    monkeypatch.setitem(writing.LINES, "jsonl", lines)
    jobs.run()

    assert len(seen) == 3
    assert 0 == seen[0] < seen[1] < seen[2] < 100
    assert Export.objects.get().state == "cancelled"
    assert not export.folder.exists()


@pytest.mark.parametrize(("attempts", "state"), [(1, "ready"), (3, "failed")])
def test_one_that_was_cut_short_begins_again_but_not_for_ever(auditor, attempts, state):
    export = ask(auditor)
    Export.objects.update(state="running", attempts=attempts)
    export.folder.mkdir(parents=True)
    (export.folder / ".hookwatch-x.partial").write_text("half")
    jobs.run()
    assert Export.objects.get().state == state
    assert list(export.folder.glob("*")) == [export.path()] * (state == "ready")


def test_it_expires(auditor, travel):
    export = ask(auditor)
    jobs.run()
    travel("2091-01-01")
    assert jobs.is_due()
    jobs.run()
    assert Export.objects.get().state == "expired"
    assert not export.folder.exists()


def test_a_full_disk_fails_it_plainly(auditor, small_disk, settings):
    settings.EXPORTS_DIR, filler = small_disk / "exports", fill(small_disk)
    ask(auditor)
    jobs.run()
    assert "It was not written" in auditor.get("/exports/").text
    assert [each for each in small_disk.rglob("*") if each.is_file()] == [filler]


def test_a_user_ends_only_their_own_and_has_only_so_many(auditor, sign_in):
    exports = [ask(auditor, q=f"echo {number}") for number in range(jobs.MOST_UNFINISHED)]
    assert "Wait, or cancel one" in auditor.post("/exports/new/", {"format": "csv"}).text
    assert sign_in("analyst").post(f"/exports/{exports[0].pk}/delete/").status_code == 403


def test_a_double_click_makes_one_export(sign_in, travel):
    travel("2091-07-10 12:00:00")
    auditor = sign_in("auditor")
    first = ask(auditor, **{"from": "24h"})
    travel("2091-07-10 12:00:01")
    assert ask(auditor, **{"from": "24h"}) == first
    assert Change.objects.filter(kind="export.started").count() == 1

    for other in ({"from": "7d"}, {"from": "24h", "q": "echo"}, {"from": "24h", "format": "csv"}):
        ask(auditor, **other)
    jobs.run()
    ask(auditor, **{"from": "24h"})
    assert Export.objects.count() == 5


@pytest.mark.django_db(transaction=True)
def test_a_csv_that_the_first_release_stored_is_still_offered(auditor, settings):
    call_command("migrate", "exports", "0001", verbosity=0)
    apps = MigrationLoader(connection).project_state(("exports", "0001_initial")).apps
    old = apps.get_model("exports", "Export").objects.create(
        format="csv",
        filters={"from": "2026-01-01T00:00:00+00:00", "zone": "UTC", "clock": "happened"},
        asked_at="2026-02-03T04:05:06Z",
        expires_at="2999-01-01T00:00Z",
        state="ready",
        parts=1,
        entries=8,
    )
    call_command("migrate", "exports", verbosity=0)
    (folder := settings.EXPORTS_DIR / old.id.hex).mkdir(parents=True)
    (folder / "hookwatch-csv-20260203T040506Z.csv").write_bytes(b"rows")

    page = auditor.get("/exports/").text
    assert all(each in page for each in ("CSV of entries", "From 2026-01-01, UTC", "8 entries"))
    assert content(auditor.get(f"/exports/{old.id}/1/download/")) == b"rows"


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        ({"q": "rm", "not_tool": ["a", "b"]}, "All time. Search for “rm”. Tool is not a or b"),
        (
            {"format": "csv", "from": "2027-01", "to": "2027-03", "zone": "Europe/Paris"},
            "From 2027-01-01 to 2027-03-31 inclusive, Europe/Paris",
        ),
        ({"to": "2027-01-02 10:00"}, "Up to just before 2027-01-02 10:00, UTC, by the time logged"),
    ],
)
def test_its_period_and_filters_are_said_in_words(sign_in, sent, said):
    assert ask(sign_in("auditor"), **sent).scope == said
