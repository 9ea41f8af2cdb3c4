"""What each format says of a secret that was erased later, and of what retention has pruned."""

import csv
import io
import json
import re

import pytest
from django.core.management import call_command

from dashboard.accounts.models import User
from dashboard.activity import marks
from dashboard.activity.models import Action
from dashboard.compliance.exports import jobs
from dashboard.compliance.exports.models import Export, Format
from dashboard.compliance.retention import pruning
from dashboard.compliance.retention.models import Hold, Retention
from dashboard.devices.enrolment import revoke_device
from dashboard.policies.grants import requests
from dashboard.policies.rules.models import PublishedPolicy
from dashboard.trail import log, signing
from tests.support.fleet import Laptop, call, refusal
from tests.support.packs import Pack

FEBRUARY, MARCH = (["--from", f"{month} 2091", "--to", f"{month} 2091"] for month in ("Feb", "Mar"))
LEAK = 3_821_558_400_000  # 2091-02-06


@pytest.fixture
def erase(monkeypatch):
    def erase(secret="", *what):
        monkeypatch.setattr("sys.stdin", io.StringIO(secret))
        call_command("erase", *what or ["--secret-stdin"], "--reason", "It leaked", "--apply")

    return erase


@pytest.fixture
def export(tmp_path):
    def export(format, *options):
        call_command("export", "--format", format, "--output", file := tmp_path / format, *options)
        if format == "evidence":
            return Pack(file)
        with file.open(encoding="utf-8-sig", newline="") as text:
            return list(csv.DictReader(text) if "csv" in format else map(json.loads, text))

    return export


@pytest.fixture
def leak(laptop, travel, erase):
    """One block in February, from which two secrets are erased in March, one after the other."""
    travel("2091-02-06")
    blocked = refusal("login swordfish-42 marlin-4242", "AB12")
    blocked["hookwatch"]["time"] = LEAK
    laptop.store(blocked)
    requests.ask(laptop.device, "AB12", "I need swordfish-42")
    for day, secret in (("2091-03-10", "swordfish-42"), ("2091-03-20", "marlin-4242")):
        travel(day)
        erase(secret)
    travel("2091-04-02")


def report(made):
    return " ".join(re.sub("<[^>]+>", " ", made.files["report.html"].decode()).split())


@pytest.mark.django_db(transaction=True)
def test_a_csv_shows_the_masked_command_once_and_in_its_own_period(leak, export):
    def calls(format, *options):
        rows = export(format, *options)
        assert not [row for row in rows if row.get("details", "").startswith("Erased")]
        return [
            (row["command_or_path"], (row.get("time") or row["logged_at"])[:10])
            for row in rows
            if row["verdict"]
        ]

    once = [("login [erased] [erased]", "2091-02-06")]
    for format in ("csv", "csv-entries"):
        for filter in ([], ["--verdict", "blocked"], ["--q", "login"], ["--clock", "happened"]):
            assert calls(format, *filter) == calls(format, *filter, *FEBRUARY) == once
            assert calls(format, *filter, *MARCH) == []


@pytest.mark.django_db(transaction=True)
def test_the_exact_formats_bring_the_masked_copy_to_the_earlier_period(leak, export):
    for filter in ([], ["--verdict", "blocked"]):
        lines = export("jsonl", *FEBRUARY, *filter)
        [copy] = [line["event"] for line in lines if "tool_input" in line["event"]]
        assert copy["tool_input"]["command"] == "login [erased] [erased]"

    numbers = [line["seq"] for line in export("jsonl", *MARCH)]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))  # Monthly files leave no hole.

    for period in ([], FEBRUARY, MARCH):
        events = export("ocsf", *period)
        [block] = [each for each in events if each["severity_id"] > 1]
        [request] = [each for each in events if each.get("message") == "exception.requested"]
        assert block["time"] == request["time"] == block["unmapped"]["restates"]["at"] == LEAK


@pytest.mark.django_db(transaction=True)
def test_a_report_counts_and_lists_it_once_and_in_its_own_period(leak, export):
    for options, count in (([], 1), (FEBRUARY, 1), ([*FEBRUARY, "--q", "login"], 1), (MARCH, 0)):
        made = export("evidence", *options)
        verified = dict(re.findall(r"(Genuine|Erased): (\d+)", made.verify()))
        whole, erased = verified["Genuine"], verified.get("Erased", 0)
        assert f"In the pack {whole} whole and {erased} erased entries" in report(made)
        assert f" {count} blocked " in report(made)
        assert [row["reason"] for row in made.table("exceptions")] == ["I need [erased]"] * count
        assert [row["events"] for row in made.table("devices")] == [str(count)]
        assert "erased with no masked copy" not in report(made)
    # The masked copies were logged under the device's id, and are no sign of life.
    assert [row["cause"][:42] for row in made.table("gaps")] == [
        "No event was received for at least 54 days"
    ]


@pytest.mark.django_db(transaction=True)
def test_a_report_says_that_an_erased_person_is_not_counted(leak, export, erase):
    erase("", "--person", "dev@test.example")
    made = export("evidence", *FEBRUARY)
    assert " 0 blocked " in report(made)
    assert "erased with no masked copy" in report(made)
    assert [row["note"] for row in made.table("exceptions")] == ["Erased"]

    def lost(*filter):
        return re.search(r"(\d+) entr\w+ of the period", report(export("evidence", *filter)))[1]

    # Only the request for an exception is in every pack, whatever its filter.
    assert lost(*FEBRUARY, "--verdict", "allowed") == "1"
    assert lost(*FEBRUARY, "--verdict", "blocked") == "2"
    assert "Whether they matched the filter is not known" in report(export("evidence", "--q", "ls"))


@pytest.mark.django_db(transaction=True)
def test_a_persons_erasure_removes_as_much_as_its_preview_said(laptop, erase, capsys):
    revoke_device(Laptop(name="lost").device, actor="test")
    erase("", "--person", "dev@test.example")
    said = capsys.readouterr().out
    assert "Devices to revoke: 1" in said
    assert re.search(r"Entries to erase: (\d+)", said)[1] == re.search(r"Erased (\d+)", said)[1]


@pytest.mark.django_db(transaction=True)
def test_a_masked_event_keeps_its_place_and_time_on_the_actions_page(leak, sign_in):
    action = Action.objects.get()
    original = action.entries.get(kind="event").read_body()["restates"]["seq"]
    page = sign_in("auditor").get(action.get_absolute_url()).text
    lines = [re.sub("<[^>]+>", "", each) for each in re.findall("<summary>(.*)</summary>", page)]
    assert lines[0].startswith(
        f"PreToolUse entry {original}, logged 2091-02-06 00:00:00 UTC; this masked copy is entry "
    )


@pytest.mark.django_db(transaction=True)
def test_a_report_puts_a_mark_in_words(leak, export):
    for mark in ("false", ""):
        marks.mark_actions([Action.objects.get().key], mark, actor="ann")
    said = report(export("evidence"))
    assert "marked ann An action, as a false positive" in said
    assert "marked ann An action's mark was removed" in said


def test_a_policy_from_which_a_secret_was_erased_is_withheld(trail, export):
    PublishedPolicy.objects.update(signature="", document="{}")
    made = export("evidence")
    assert "Genuine" in made.verify()
    assert "Its file is withheld" in report(made)
    assert "policies/1.json" not in made.files


@pytest.fixture
def idle(trail, travel):
    """Two devices whose last events were logged 40 days ago."""
    travel("2091-02-06")
    for name in ("ann", "bob"):
        Laptop(f"{name}@test.example", name).store(call("ls", time=LEAK))
    travel("2091-03-18")


@pytest.mark.parametrize("days", [1, 30])
def test_a_long_silence_is_reported_after_its_last_event_is_pruned(idle, export, travel, days):
    travel("2091-03-16")
    log.log_change("trail.viewed", actor="test")
    travel("2091-03-18")
    Retention(pk=1, days=days).save()
    assert pruning.prune()

    made = export("evidence")
    assert [(row["device"], row["cause"].partition(".")[0]) for row in made.table("gaps")] == [
        (name, "No event was received for 40 days") for name in ("ann", "bob")
    ]
    assert "Retention has pruned every entry that was logged up to 2091-0" in report(made)


def test_a_silence_that_began_before_a_short_period_is_reported(idle, export):
    assert len(export("evidence", "--from", "yesterday").table("gaps")) == 2
    assert "none was silent for more than 4 days" in report(
        export("evidence", "--from", "2091-02-07", "--to", "2091-02-08")
    )


def test_a_report_claims_nothing_of_a_period_that_was_pruned_or_has_not_begun(idle, export):
    Retention(pk=1, days=30).save()
    pruning.prune()

    made = export("evidence", "--to", "2091-02-06 00:00:01", "--from", "2091-02-06")
    assert "none was silent" not in report(made)
    assert "No alert was raised or triaged in the entries that remain" in report(made)
    assert "apart from those that were pruned" in report(made)

    ahead = report(export("evidence", "--from", "2092", "--to", "2092"))
    assert "The period had not begun" in ahead
    assert "none was silent" not in ahead


def test_a_period_that_was_pruned_does_not_look_like_a_quiet_one(idle, sign_in):
    Retention(pk=1, days=30).save()
    pruning.prune()
    client, note = sign_in("auditor"), "Retention has deleted what was logged up to"
    for path in ("/", "/overview/", "/people/ann@test.example/", "/audit-log/"):
        assert note in client.get(path, {"from": "2091-02-06", "to": "2091-02-07"}).text
        assert note not in client.get(path, {"from": "2091-02-07"}).text
    assert note not in client.get("/").text


@pytest.mark.parametrize("format", Format.values)
def test_an_export_says_when_retention_had_reached_its_period(
    idle, export, sign_in, capsys, format
):
    Retention(pk=1, days=30).save()
    pruning.prune()
    client, note = sign_in("auditor"), "Retention has deleted what was logged up to"
    for start, is_reached in (("2091-02-07", False), ("2091-02-06", True)):
        export(format, "--from", start)
        assert (f"{note} 2091-02-06 00:00" in capsys.readouterr().err) is is_reached
        client.post("/exports/new/", {"format": format, "from": start})
        jobs.run()
        assert (note in client.get("/exports/").text) is is_reached


def test_a_report_counts_a_late_action_from_a_pruned_time_and_says_so(idle, export):
    Laptop("cy@test.example", "cy").store(call("pwd", time=LEAK), received_at=LEAK + 86_400_000)
    Retention(pk=1, days=30).save()
    pruning.prune()
    said = report(export("evidence", *FEBRUARY))
    assert " 1 action " in said
    assert "An action from before then is counted only if its device uploaded it later" in said


def test_a_report_names_the_time_that_a_restore_may_have_lost(idle, export):
    signing.rename_log("the trail was restored from a backup", actor="test")
    lost = "Whatever the server had logged since 2091-02-06 00:00 UTC may be lost"
    assert lost in report(export("evidence", *FEBRUARY))
    assert lost not in report(export("evidence", "--to", "2090"))


def test_an_export_goes_when_an_entry_in_it_is_pruned_and_not_before(idle, travel, client):
    Laptop("cy@test.example", "cy").store(call("pwd", time=LEAK + 40 * 86_400_000))
    for format in ("csv", "csv-entries", "jsonl", "ocsf", "evidence"):
        jobs.ask(format, {}, actor="old")
        jobs.ask(format, {"from": "2091-03-01T00:00:00+00:00", "zone": "UTC"}, actor="new")
    jobs.run()
    Retention(pk=1, days=30).save()
    hold = Hold.objects.create(reason="A dispute")
    pruning.prune()
    jobs.run()
    assert {each.state for each in Export.objects.all()} == {"ready"}

    hold.delete()
    pruning.prune()
    jobs.run()
    assert {(each.actor, each.state, each.folder.exists()) for each in Export.objects.all()} == {
        ("old", "pruned", False),
        ("new", "ready", True),
    }
    client.force_login(User.objects.create(username="auditor", role="auditor"))
    assert client.get("/exports/").text.count("deleted by retention") == 5
