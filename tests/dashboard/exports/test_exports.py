import csv
import json
from hashlib import sha256

import pymerkle
import pytest
import rfc8785
from django.core.management import CommandError, call_command

from dashboard.exports import formats, selection
from dashboard.proofs import checkpoint
from dashboard.trail import tree
from dashboard.trail.models import Checkpoint, Entry
from tests.support.fleet import call, event


@pytest.fixture
def export(laptop, tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "CHUNK_ENTRIES", 2)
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
        file = tmp_path / f"export.{format}"
        call_command("export", "--format", format, "--output", str(file), *filters)
        if format == "jsonl":
            return [json.loads(line) for line in file.read_text().splitlines()]
        assert file.read_bytes().startswith(b'\xef\xbb\xbf"seq"')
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
    head = checkpoint.verify(Checkpoint.objects.get().note, tree.verifier_key())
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


def test_csv_has_a_row_for_each_entry(export):
    rows = export("csv")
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
    cell = formats.cell(text)
    assert len(cell.encode("utf-16-le")) <= 2 * 32_767
    assert cell.count("\n") <= 253
    assert cell.endswith("[cut to fit]")


def test_a_failed_export_leaves_the_earlier_file_and_no_half_one(export, tmp_path, monkeypatch):
    def run_out_of_space(chunks):
        yield b"half"
        raise OSError(28, "No space left on device")

    (tmp_path / "export.jsonl").write_text("earlier")
    monkeypatch.setitem(formats.FORMATS, "jsonl", formats.Format(run_out_of_space, ""))

    with pytest.raises(CommandError, match="was not written: No space left"):
        export("jsonl")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_the_page_refuses_a_bad_filter_rather_than_exporting_everything(sign_in):
    response = sign_in("auditor").post("/export/", {"format": "csv", "verdict": "maybe"})
    assert response.status_code == 400


@pytest.mark.parametrize("option", ["--q", "--person", "--tool"])
def test_the_command_refuses_a_blank_filter_rather_than_exporting_everything(export, option):
    with pytest.raises(CommandError, match=f"{option} is blank"):
        export("csv", option, " ")
