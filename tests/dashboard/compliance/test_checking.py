import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F

from dashboard.activity import actions
from dashboard.activity.models import Action, Change, Tally, Words
from dashboard.alerts.models import Alert
from dashboard.compliance.integrity import checking
from dashboard.proofs.archive import Unverified
from dashboard.trail import keys, signing
from dashboard.trail.models import Checkpoint, Entry, Head, Tile
from tests.support.deriving import rebuild
from tests.support.fleet import call, numbered_calls
from tests.support.history import jumble
from tests.support.packs import rewrite_history


@pytest.fixture
def seq(laptop):
    """Of a block, in the middle of a signed trail."""
    laptop.store(*numbered_calls("a", 150))
    laptop.store(call("cat .env", verdict="blocked", rule="secret-files"))
    laptop.store(*numbered_calls("b", 150))
    signing.sign_checkpoint()
    return Action.objects.get(verdict="blocked").judged_seq


def test_a_jumbled_history_passes_and_the_page_says_so(trail, sign_in):
    jumble()
    sign_in("analyst").post("/integrity/check/")
    assert checking.is_due()
    assert checking.run().fault == ""
    assert not checking.is_due()
    assert "are intact" in sign_in("auditor").get("/integrity/").text
    assert not Alert.objects.exists()


def test_it_falls_due_daily(trail, travel):
    assert not checking.is_due()
    travel("2091-01-01")
    assert checking.is_due()
    checking.run()
    travel("2091-01-01 23:59")
    assert not checking.is_due()


def change_body(seq):
    entry = Entry.objects.get(seq=seq)
    Entry.objects.filter(seq=seq).update(body=bytes(entry.body).replace(b".env", b".txt"))


def change_header(seq):
    entry = Entry.objects.get(seq=seq)
    Entry.objects.filter(seq=seq).update(header=bytes(entry.header).replace(b"blocked", b"allowed"))


def drop(seq):
    Entry.objects.filter(seq=seq).delete()


def reorder(seq):
    one, other = Entry.objects.filter(seq__in=[seq, seq + 1]).order_by("seq")
    one.seq, other.seq = other.seq, one.seq
    one.save()
    other.save()


def insert(seq):
    """Each later entry moves up to make room."""
    actions.Link.objects.all().delete()
    for entry in Entry.objects.filter(seq__gte=seq - 1).order_by("-seq"):
        entry.seq += 1
        entry.save()


def blank(seq):
    Entry.objects.filter(seq=seq).update(body=b"", salt=b"", erased_by=seq + 1)


@pytest.mark.parametrize("forge", [change_body, change_header, drop, reorder, blank])
def test_a_forgery_in_the_database_is_named_by_the_server_and_by_a_pack(seq, make_pack, forge):
    forge(seq)
    with pytest.raises(CommandError, match=f"^Entry {seq} "):
        call_command("verify")
    assert Alert.objects.get().severity == "critical"
    with pytest.raises(Unverified, match=f"^Entry {seq} "):
        make_pack().verify()


def test_an_added_entry_raises_an_alert_though_it_blocks_the_trail(seq):
    insert(seq)
    assert "was added outside the tree" in checking.run().fault
    assert Alert.objects.exists()


def test_an_added_entry_is_named_where_the_head_was_made_to_fit(seq):
    insert(seq)
    Head.objects.update(size=F("size") + 1)
    assert checking.run().fault.startswith(f"Entry {seq} was changed")


def test_dropping_the_start_is_no_pruning(seq):
    boundary = Entry.objects.get(seq=seq).header
    Entry.objects.filter(seq__lte=seq).delete()
    Head.objects.update(first=seq + 1, boundary=boundary)
    assert "no pruning accounts for it" in checking.run().fault


def test_dropping_the_end_with_its_checkpoint_is_caught(seq):
    Entry.objects.filter(seq__gte=seq).delete()
    Checkpoint.objects.all().delete()
    Head.objects.update(size=seq)
    assert "does not agree with the last checkpoint" in checking.run().fault


def test_a_rewrite_with_every_hash_made_to_fit_is_caught(seq):
    signed = Checkpoint.objects.get()
    rewrite_history(seq)
    assert "does not agree with the last checkpoint" in checking.run().fault
    keys.remember_signed("")
    signed.save()
    assert "History was rewritten" in checking.run().fault


@pytest.mark.parametrize(
    ("forge", "said"),
    [
        (lambda: Tile.objects.filter(level=1).update(hashes=bytes(32)), "hashes were changed"),
        (lambda: Checkpoint.objects.update(note="x\n1\n"), "checkpoint of"),
        (lambda: Entry.objects.filter(seq=9).update(at=1), "Entry 9 was changed"),
        (lambda: Entry.objects.filter(seq=9).update(kind="gap"), "Entry 9 was changed"),
    ],
)
def test_the_tree_and_the_copied_columns_are_checked(seq, forge, said):
    forge()
    assert said in checking.run().fault


def reword():
    with connection.cursor() as cursor:
        cursor.execute("UPDATE trail_words SET text = ' ls ' WHERE rowid = 7")


@pytest.mark.parametrize(
    ("forge", "said"),
    [
        (lambda: Action.objects.filter(verdict="blocked").update(verdict="allowed"), "The verdict"),
        (lambda: Action.objects.filter(verdict="blocked").update(summary="ls"), "The summary"),
        (lambda: Action.objects.filter(verdict="blocked").update(review="false"), "The review"),
        (lambda: Action.objects.filter(verdict="blocked").delete(), "shown wrongly"),
        (
            lambda: Action.objects.create(
                id=999, key="made-up", changed_seq=1, happened_at="2027-01-01T00:00Z"
            ),
            "no entry behind",
        ),
        (lambda: Words.objects.filter(pk=7).delete(), "The search text"),
        (reword, "The search text"),
        (lambda: Change.objects.filter(kind="device.enrolled").update(at=0), "shown wrongly"),
        (lambda: Tally.objects.filter(grain=3600).update(blocked=0), "The counts for"),
        (lambda: Tally.objects.filter(facet="tool").update(total=1), "The counts by tool"),
        (
            lambda: Change.objects.filter(kind="device.enrolled").update(actor="x"),
            "shown wrongly",
        ),
    ],
)
def test_derived_rows_are_checked_and_a_rebuild_mends_them(seq, forge, said):
    forge()
    assert said in checking.run().fault
    rebuild()
    assert checking.run().fault == ""
