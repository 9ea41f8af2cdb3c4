import json
import re
import zipfile

import pytest
from django.core.management import CommandError, call_command

from dashboard.accounts.models import User
from dashboard.alerts import triage, watching
from dashboard.alerts.models import Alert
from dashboard.policies.grants import requests
from dashboard.proofs import checkpoint, notes, pack
from dashboard.proofs.archive import Unverified
from dashboard.proofs.main import main
from dashboard.trail import keys, signing
from dashboard.trail.models import Checkpoint, Entry, Succession
from tests.support.fleet import Laptop, call, numbered_calls, refusal
from tests.support.packs import rewrite_history

QUARTER = ["--from", "2091-01-01", "--to", "2091-03-31"]


@pytest.fixture
def history(laptop, travel):
    other = Laptop("other@test.example", "desktop")
    laptop.store(*numbered_calls("early", 300))
    travel("2091-02-01")
    laptop.store(call("first"), call("cat .env", verdict="blocked", rule="secret-files"))
    laptop.store(call("cat .env", "PostToolUse"), call("second"))
    other.store(call("theirs"), call("third"))
    travel("2091-04-01")
    laptop.store(*numbered_calls("late", 300))


def commands(made):
    inputs = (each.get("event", {}).get("tool_input") for each in made.entries)
    return [each["command"] for each in inputs if each]


def test_a_quarter_is_genuine_and_complete(history, make_pack):
    made = make_pack(*QUARTER)
    assert commands(made) == ["first", "cat .env", "cat .env", "second", "theirs", "third"]
    assert (
        "Complete: it has every entry logged from 2091-01-01 00:00:00 UTC up to but not including "
        "2091-04-01 00:00:00 UTC."
    ) in made.verify()
    assert made.files[pack.PROOF].count(b"\n") < 50


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (["--verdict", "blocked"], ["cat .env", "cat .env"]),
        (["--not-verdict", "allowed"], ["cat .env", "cat .env"]),
        (["--rule", "SECRET-FILES", "--severity", "high"], ["cat .env", "cat .env"]),
        (["--person", "Other@test.example"], ["theirs", "third"]),
        (["--not-device", "laptop"], ["theirs", "third"]),
        (["--person", "nobody@test.example"], []),
    ],
)
def test_a_filter_on_headers_is_proved_complete(history, make_pack, options, shown):
    made = make_pack(*QUARTER, *options)
    assert commands(made) == shown
    assert "Complete: it has every entry that matches" in made.verify()


@pytest.mark.parametrize("options", [["--q", "third"], ["--q", "third", "--verdict", "allowed"]])
def test_a_text_search_is_only_genuine_and_shows_no_other_header(history, make_pack, options):
    made = make_pack(*options)
    assert commands(made) == ["third"]
    assert all("event" in each for each in made.entries)
    assert "Completeness is not provable" in made.verify()


@pytest.mark.parametrize("year", ["2001", "2080", "2300"])
def test_an_empty_period_gives_a_valid_empty_pack(history, make_pack, year):
    made = make_pack("--from", year, "--to", year)
    assert commands(made) == []
    assert "Complete:" in made.verify()
    assert b"The pack has no entry that was logged in this period" in made.files["report.html"]


def change_body(lines, at):
    lines[at] = lines[at].replace(b"cat .env", b"cat .txt")


def change_header(lines, at):
    lines[at] = lines[at].replace(b'"verdict":"blocked"', b'"verdict":"allowed"', 1)


def drop(lines, at):
    del lines[at]


def add(lines, at):
    lines.insert(at, lines[at - 1])


def reorder(lines, at):
    lines[at : at + 2] = lines[at + 1], lines[at]


def withhold(lines, at):
    lines[at] = pack.split_line(lines[at])[0] + b"\n"


def pass_off_as_erased(lines, at):
    lines[at] = pack.entry_line(pack.split_line(lines[at])[0], b"", b"", at)


def garble(lines, at):
    lines[at] = b"[" * 100_000 + b"\n"


@pytest.mark.parametrize("signed", [False, True], ids=["by a stranger", "with the key"])
@pytest.mark.parametrize(
    "forge", [change_body, change_header, drop, add, reorder, withhold, pass_off_as_erased, garble]
)
def test_a_forgery_names_the_first_entry_that_fails(history, make_pack, forge, signed):
    made = make_pack(*QUARTER, "--verdict", "blocked")
    at = made.place_of('"command":"cat .env"')
    forge(made.lines, at)
    with pytest.raises(Unverified, match=f"^Entry {made.entries[at]['seq']} "):
        made.save(signed=signed).verify()


def test_what_followed_a_block_cannot_be_withheld(history, make_pack):
    made = make_pack(*QUARTER, "--verdict", "blocked")
    withhold(made.lines, made.place_of("PostToolUse"))
    with pytest.raises(Unverified, match="its body was withheld"):
        made.save(signed=True).verify()


def test_an_entry_cannot_be_hidden_in_the_proof_or_added_at_the_end(history, make_pack):
    made = make_pack(*QUARTER)
    seq = made.entries[at := made.place_of("second")]["seq"]
    drop(made.lines, at)
    made.files[pack.PROOF] = made.files[pack.PROOF].replace(
        b"entry %d " % seq, b"subtree %d " % seq
    )
    with pytest.raises(Unverified, match=f"Entry {seq} is missing"):
        made.save(signed=True).verify()

    made = make_pack(*QUARTER)
    made.lines.append(made.lines[-1])
    with pytest.raises(Unverified, match="After its last entry"):
        made.save(signed=True).verify()


@pytest.mark.parametrize("end", ["from", "to"])
def test_a_pack_cannot_claim_a_longer_period(history, make_pack, end):
    made = make_pack(*QUARTER)
    made.manifest["period"][end] = None
    with pytest.raises(Unverified, match="is in the period, and was left out"):
        made.save(signed=True).verify()


def test_the_manifest_covers_every_file(history, make_pack):
    made = make_pack(*QUARTER)
    for name, data in list(made.files.items()):
        if name != pack.ENTRIES:
            made.files[name] = data[:1] + b"~" + data[2:]
            with pytest.raises(Unverified, match=re.escape(name)):
                made.save().verify()
            del made.files[name]
            with pytest.raises(Unverified, match=re.escape(name)):
                made.save().verify()
            made.files[name] = data
    assert "Genuine" in made.save().verify()


def test_a_policy_must_be_the_one_that_was_published(history, make_pack):
    made = make_pack(*QUARTER)
    made.files["policies/1.json"] = b"{}"
    with pytest.raises(Unverified, match="not the policy that the trail says"):
        made.save(signed=True).verify()


@pytest.mark.parametrize(
    ("name", "size", "said"),
    [
        ("../outside", 1, "a path outside itself"),
        ("/etc/outside", 1, "a path outside itself"),
        ("extra.txt", 1, "was added"),
        ("report.html", 40 << 20, "far larger"),
        (pack.MANIFEST, 40 << 20, "over 16 MiB"),
    ],
)
def test_a_hostile_zip_is_refused(trail, make_pack, name, size, said):
    made = make_pack()
    made.files[name] = bytes(size)
    with pytest.raises(Unverified, match=said):
        made.save().verify()


def test_a_zip_with_an_endless_directory_is_refused_unread(trail, make_pack):
    made = make_pack()
    with zipfile.ZipFile(made.path, "a") as archive:
        for number in range(300):
            archive.writestr(f"{number:060000}", "")
    with pytest.raises(Unverified, match="list of files"):
        made.verify()


def test_the_command_exits_0_or_1_and_says_why(trail, make_pack, tmp_path, capsys):
    def run(path, key):
        status = main([str(path), "--key", str(key)])
        return status, "".join(capsys.readouterr())

    made, key = make_pack(), signing.verifier_key()
    (saved := tmp_path / "key.txt").write_text(f"\ufeff {key}\r\n")
    (cut := tmp_path / "cut.zip").write_bytes(made.path.read_bytes()[:-200])
    stranger = signing.notes.verifier_key(
        key.partition("+")[0], keys.new_signing_key().public_key()
    )

    assert run(made.path, key) == run(made.path, saved)
    for path, given, status, said in (
        (made.path, key, 0, "VERIFIED.\nGenuine"),
        (made.path, stranger, 1, "not signed by this key"),
        (made.path, key[:-3], 1, "Is it whole?"),
        (made.path, "", 1, "Is it whole?"),
        (cut, key, 1, "Was it cut short?"),
        (tmp_path / "none.zip", key, 1, "No such file"),
        (tmp_path, key, 1, "Is a directory"),
    ):
        result = run(path, given)
        assert (result[0], said in result[1]) == (status, True), result


def test_it_proves_that_it_extends_earlier_packs_and_any_checkpoint_that_it_is_given(
    laptop, make_pack, travel, tmp_path
):
    earlier = checkpoint.read(make_pack().files[pack.CHECKPOINT].decode())
    laptop.store(*numbered_calls("a", 6))
    (kept := tmp_path / "kept.txt").write_text(signing.sign_checkpoint().note.replace("\n", "\r\n"))
    devices = checkpoint.read(kept.read_text())
    laptop.store(*numbered_calls("b", 40))
    travel("2091-02-01")

    assert f"earlier checkpoint of {earlier.size} entries" in make_pack(*QUARTER).verify(earlier)
    with pytest.raises(Unverified, match="has no proof for"):
        make_pack(*QUARTER).verify(devices)
    assert "Consistent" in make_pack(*QUARTER, "--since", kept).verify(devices)


def test_history_rewritten_with_the_key_is_caught_by_an_earlier_pack(laptop, make_pack):
    laptop.store(call("cat .env"))
    before = make_pack()
    rewrite_history(Entry.objects.get(kind="event").seq)
    with pytest.raises(CommandError, match="does not agree with the last checkpoint"):
        make_pack()
    keys.remember_signed("")

    after = make_pack()
    assert "Not checked: that history is as it was before" in after.verify()
    with pytest.raises(Unverified, match="History was rewritten"):
        after.verify(checkpoint.read(before.files[pack.CHECKPOINT].decode()))
    with pytest.raises(CommandError, match="Keep it as evidence"):
        make_pack("--since", before.path)


def test_an_operator_can_go_on_from_another_history_and_packs_say_so(laptop, make_pack):
    key = signing.verifier_key()
    with pytest.raises(CommandError, match="Nothing was changed"):
        call_command("accept_history")
    rewrite_history(0)
    call_command("accept_history")
    assert "accepted a history that differed" in make_pack().verify(key=key)


def test_old_and_new_packs_verify_across_a_rotation(laptop, make_pack, capsys):
    old_key, old = signing.verifier_key(), make_pack()
    call_command("rotate_key")
    call_command("rotate_key")
    new = make_pack()
    capsys.readouterr()
    call_command("public_key")
    printed = capsys.readouterr().out

    assert printed.count("\n") == 1
    assert [main([str(each.path), "--key", printed]) for each in (old, new)] == [0, 0]
    assert new.verify(key=old_key).count("the key was rotated") == 2
    assert checkpoint.verify(Checkpoint.objects.last().note, signing.verifier_key())
    with pytest.raises(Unverified, match="not signed by this key"):
        old.verify(key=signing.verifier_key())


def test_it_has_the_policies_decisions_devices_and_gaps_of_its_period(laptop, make_pack, travel):
    admin = User.objects.create(username="admin", role="admin")
    travel("2091-02-01")
    laptop.store(
        refusal("git push -f", "AB12"), {"hookwatch": {"gap": {"events": 3, "cause": "full"}}}
    )
    asked = requests.ask(laptop.device, "AB12", "=HYPERLINK(<script>)")
    requests.decline(asked.key, note="No", user=admin)
    watching.review()
    triage.triage(
        Alert.objects.values_list("pk", flat=True),
        {"status": "resolved", "resolution": "true"},
        "Seen",
        actor="admin",
    )
    call_command("policy", "use", "full")
    travel("2091-05-01")
    call_command("policy", "use", "lite")

    made = make_pack(*QUARTER, "--verdict", "asked")

    assert [name for name in made.files if name.startswith("policies/")] == [
        "policies/1.json",
        "policies/2.json",
    ]
    assert json.loads(made.files["policies/2.json"])["profile"] == "full"
    assert [row["version"] for row in made.table("approvals")] == ["2"]
    assert [(row["reason"], row["note"]) for row in made.table("exceptions")] == [
        ("'=HYPERLINK(<script>)", ""),
        ("", "No"),
    ]
    assert {(row["actor"], row["resolution"]) for row in made.table("triage") if row["note"]} == {
        ("admin", "true")
    }
    assert [(row["name"], row["events"]) for row in made.table("devices")] == [("laptop", "2")]
    assert [row["kind"] for row in made.table("gaps")] == ["silence", "gap", "silence"]
    report = made.files["report.html"].decode()
    assert all(each in report for each in ("evidence for", "CC8.1", "A.8.15", "AU-9", "10.5.1"))
    assert not re.search("complian|<script", report, re.IGNORECASE)
    assert "Complete" in made.verify()


def test_the_keys_holder_cannot_narrow_a_pack_unseen(history, make_pack):
    pack = make_pack()
    pack.manifest["selector"]["never"] = {"kind": ["event"]}
    assert '"kind": ["event"]' in pack.save(signed=True).verify()

    pack.manifest["range"] = [5, 0]
    with pytest.raises(Unverified, match="not within the trail"):
        pack.save(signed=True).verify()


def test_a_key_that_is_put_in_the_database_is_not_handed_out(trail):
    forged = notes.verifier_key("hookwatch/forged", keys.new_signing_key().public_key())
    Succession.objects.create(of=Succession.Of.TRAIL, predecessor=forged, note="")
    assert signing.verifier_keys() == [signing.verifier_key()]


def test_a_pack_of_one_device_has_none_of_another_whose_name_differs_in_case(laptop, make_pack):
    laptop.store(call("mine"))
    Laptop("other@test.example", "Laptop").store(call("theirs"))
    for name, shown in (("laptop", ["mine"]), ("LAPTOP", ["mine", "theirs"])):
        made = make_pack("--device", name)
        assert (commands(made), len(made.table("devices"))) == (shown, len(shown))
        assert "Complete" in made.verify()
