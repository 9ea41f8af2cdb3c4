import csv
import json
import os
from hashlib import sha256

import pymerkle
import pytest
import rfc8785
from django.core.management import CommandError, call_command

from dashboard.compliance.exports import spreadsheet
from dashboard.proofs import checkpoint
from dashboard.trail import reading, signing
from dashboard.trail.models import Checkpoint, Entry
from tests.support.disk import fill
from tests.support.fleet import TIME, call, event


@pytest.fixture
def export(laptop, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "ENTRIES_PER_READ", 2)
    reports = [
        {"tool_name": "Bash", "tool_use_id": id, "tool_input": {"command": id}}
        for id in ("ls", "cat .env")
    ]
    reports[1]["tool_response"] = "Hookwatch blocked this call."
    laptop.store(
        event({"hook_event_name": "SomethingNew", "novelty": "text"}),
        call("ls"),
        call("ls", "PostToolUse"),
        call("cat .env", verdict="blocked", rule="secret-files"),
        event({"hook_event_name": "PostToolBatch", "tool_calls": reports}),
    )

    def export(format, *filters):
        file = tmp_path / f"export.{format.removesuffix('-entries')}"
        call_command("export", "--format", format, "--output", str(file), *filters)
        if format in ("jsonl", "ocsf"):
            return [json.loads(line) for line in file.read_text().splitlines()]
        assert file.read_bytes().startswith(b'\xef\xbb\xbf"')
        with file.open(encoding="utf-8-sig", newline="") as text:
            return list(csv.DictReader(text))

    return export


def test_a_whole_export_can_be_checked_against_its_checkpoint(export):
    lines = export("jsonl")

    rebuilt = pymerkle.InmemoryTree(algorithm="sha256")
    for seq, line in enumerate(lines):
        body = json.dumps(line.pop("event"), separators=(",", ":")).encode()
        assert sha256(bytes.fromhex(line.pop("salt")) + body).hexdigest() == line["body"]
        assert line["seq"] == seq
        del line["outcomes"]
        rebuilt.append_entry(rfc8785.dumps(line))
    head = checkpoint.verify(Checkpoint.objects.get().note, signing.verifier_key())
    assert (head.size, head.root) == (len(lines), rebuilt.get_root())
    assert lines[-1]["kind"] == "export.started"


def test_a_filter_selects_actions_and_brings_all_of_their_entries(export):
    lines = export("jsonl", "--verdict", "BLOCKED")
    assert [(line["event"]["hook_event_name"], line["verdict"]) for line in lines] == [
        ("PreToolUse", "blocked"),
        ("PostToolBatch", ""),
    ]
    assert len(export("jsonl", "--tool", "bash")) == 4  # The shared batch, only once.
    assert export("jsonl", "--person", "nobody@test.example") == []
    assert Entry.objects.latest("seq").read_body()["filters"] == {"person": ["nobody@test.example"]}


def test_a_csv_of_actions_has_one_row_for_each_row_of_the_feed(export):
    wanted = ("person", "project", "command_or_path", "verdict", "rule", "outcome", "refused_by")
    assert [[row[name] for name in wanted] for row in export("csv")] == [
        [
            "dev@test.example",
            "project",
            "cat .env",
            "blocked",
            "secret-files",
            "refused",
            "hookwatch",
        ],
        ["dev@test.example", "project", "ls", "allowed", "", "ran", ""],
    ]


def test_a_csv_of_actions_cannot_go_by_the_time_of_logging(export):
    with pytest.raises(CommandError, match="use --format csv-entries"):
        export("csv", "--from", "7d", "--clock", "logged")


def test_a_csv_of_entries_has_a_row_for_each_entry(export):
    rows = export("csv-entries")
    assert len(rows) == Entry.objects.count()
    wanted = ("person", "device", "command_or_path", "verdict", "rules", "outcome", "refused_by")
    assert [[row[name] for name in wanted] for row in rows[-3:-1]] == [
        [
            "dev@test.example",
            "laptop",
            "cat .env",
            "blocked",
            "secret-files",
            "refused",
            "hookwatch",
        ],
        ["dev@test.example", "laptop", "ls\ncat .env", "", "", "ran\nrefused", "none\nhookwatch"],
    ]
    assert rows[-1]["actor"] == "(command line)"


@pytest.mark.parametrize("start", [*"=+-@\t\n＝＋－＠", "  ="])  # noqa: RUF001
def test_no_cell_can_become_a_formula(export, laptop, start):
    laptop.store(call(f'{start}SUM(1,"marker")'))
    [row] = export("csv", "--q", "marker")
    assert row["command_or_path"] == f'\'{start}SUM(1,"marker")'


@pytest.mark.parametrize("text", ["x" * 40_000, "😀" * 20_000, "a\n" * 300], ids=len)
def test_a_cell_fits_in_excel_and_says_when_it_was_cut(text):
    cell = spreadsheet.cell(text)
    assert len(cell.encode("utf-16-le")) <= 2 * 32_767
    assert cell.count("\n") <= 253
    assert cell.endswith("[cut to fit]")


@pytest.mark.parametrize("format", ["csv", "csv-entries", "jsonl", "ocsf", "evidence"])
def test_a_full_disk_leaves_the_earlier_file_and_no_half_one(laptop, small_disk, format):
    laptop.store(*(call(f"echo {number}") for number in range(50)))
    (output := small_disk / "export").write_text("earlier")
    filler = fill(small_disk)
    os.truncate(filler, filler.stat().st_size - 4096)

    with pytest.raises(CommandError, match="was not written: No space left"):
        call_command("export", "--format", format, "--output", output)
    assert {*small_disk.iterdir()} == {output, filler}
    assert output.read_text() == "earlier"


def test_rows_past_excels_last_go_on_in_another_file(export, tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "MOST_ROWS", 3)
    first = export("csv-entries", "--tool", "bash")
    with (tmp_path / "export-2.csv").open(encoding="utf-8-sig", newline="") as text:
        second = list(csv.DictReader(text))
    assert [len(first), len(second)] == [3, 1]
    assert int(second[0]["seq"]) == int(first[-1]["seq"]) + 1


@pytest.mark.parametrize(
    ("period", "held"),
    [
        (["--from", "2091-01-01", "--to", "2091-03-31", "--zone", "Europe/Paris"], "bcd"),
        (["--from", "1 Jan 2091", "--to", "March 2091"], "cde"),
        (["--from", "2090-12-31T23:00Z", "--to", "2091-01-01T00:00Z"], "b"),
    ],
)
def test_a_period_holds_its_start_and_not_its_end(export, laptop, travel, period, held):
    times = ("2090-12-31 22:59:59.999", "2090-12-31 23:00", "2091-01-01 00:00")
    for name, at in zip(
        "abcde", (*times, "2091-03-31 21:59:59.999", "2091-03-31 22:00"), strict=True
    ):
        travel(at)
        laptop.store(call(name))
    travel("2092-01-01")
    assert "".join(row["command_or_path"] for row in export("csv-entries", *period)) == held


def test_the_feeds_clock_finds_what_was_logged_late(export):
    day = ["--from", "2027-01-15", "--to", "2027-01-15", "--verdict", "blocked"]
    assert len(export("jsonl", *day, "--clock", "happened")) == 2


def test_the_page_refuses_a_bad_filter_rather_than_exporting_everything(sign_in):
    response = sign_in("auditor").post("/exports/new/", {"format": "csv", "verdict": "maybe"})
    assert response.status_code == 400


@pytest.mark.parametrize("option", ["--q", "--person", "--tool"])
def test_the_command_refuses_a_blank_filter_rather_than_exporting_everything(export, option):
    with pytest.raises(CommandError, match=f"{option} is blank"):
        export("csv", option, " ")


def test_ocsf_has_the_corrected_time_of_a_device_whose_clock_is_wrong(export, laptop):
    hour = 3_600_000
    laptop.store(call("marker", time=TIME + hour), received_at=TIME, skew=hour)
    [record] = export("ocsf", "--q", "marker")
    assert record["time"] == TIME
    assert record["metadata"]["original_time"] == "2027-01-15T09:00:00.000+00:00"
