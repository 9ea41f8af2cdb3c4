import json
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pymerkle
import pytest
import rfc8785
from django.db import connection

from dashboard.proofs import checkpoint, merkle
from dashboard.trail import log, signing, tree
from dashboard.trail.models import Entry, Head, Tile
from tests.support.fleet import call

pytestmark = pytest.mark.usefixtures("trail")


def signed_head():
    return checkpoint.verify(signing.sign_checkpoint().note, signing.verifier_key())


def independent_root():
    theirs = pymerkle.InmemoryTree(algorithm="sha256")
    for entry in Entry.objects.order_by("seq"):
        theirs.append_entry(bytes(entry.header))
    return theirs.get_root()


def test_a_header_is_canonical_pseudonymous_and_commits_to_its_body(laptop):
    laptop.store(call("cat .env é", verdict="blocked", rule="secret-files"))
    entry = Entry.objects.get(kind="event")
    header = json.loads(bytes(entry.header))

    assert rfc8785.dumps(header) == entry.header
    assert header == {
        "v": 1,
        "seq": log.size() - 1,
        "at": entry.at,
        "kind": "event",
        "body": sha256(entry.salt + entry.body).hexdigest(),
        "subject": laptop.device.person.id.hex,
        "device": laptop.device.id.hex,
        "action": [entry.actions.get().key],
        "rules": ["secret-files"],
        "severity": "high",
        "verdict": "blocked",
    }
    assert entry.body.isascii()


def test_equal_bodies_get_different_commitments():
    log.append([log.NewEntry("note", {})] * 2)
    first, second = Entry.objects.filter(kind="note")
    assert len(first.salt) == 32
    assert first.read_header().body != second.read_header().body


@pytest.mark.parametrize("kind", ["é", "a\nb", "\x7f"])
def test_a_header_refuses_text_that_is_not_printable_ascii(kind):
    with pytest.raises(ValueError, match="printable ASCII"):
        log.append([log.NewEntry(kind, {})])


def test_checkpoints_agree_with_an_independent_tree_across_tiles():
    for size in (255, 256, 257, 513, 1100):
        log.append([log.NewEntry("note", {})] * (size - log.size()))
        head = signed_head()
        assert (head.size, head.root) == (size, independent_root())


def test_tiles_give_the_right_root_three_levels_up():
    Tile.objects.all().delete()
    hashes = [merkle.leaf_hash(b"%d" % number) for number in range(66_000)]
    size = 0
    for grown in (65_535, 65_536, 65_537, 66_000):
        tree.grow(size, hashes[size:grown])
        Head.objects.update(size=(size := grown))
        assert signed_head().root == merkle.root(hashes[:size])


def test_time_never_runs_backwards(set_clock):
    set_clock("1970-01-01")
    log.log_change("note", actor="test")
    before, last = list(Entry.objects.order_by("seq"))[-2:]
    assert last.at == before.at > 0


@pytest.mark.django_db(transaction=True)
def test_a_change_that_is_rolled_back_leaves_no_entry():
    before = signed_head()

    def fail():
        with log.writing():
            log.log_change("note", actor="test")
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert signed_head() == before


@pytest.mark.django_db(transaction=True)
def test_nothing_uncommitted_is_ever_signed():
    with log.writing(), pytest.raises(RuntimeError, match="durable"):
        signing.sign_checkpoint()


@pytest.mark.django_db(transaction=True)
def test_parallel_writers_leave_no_gap():
    def write(number):
        log.append([log.NewEntry("note", {"number": number})] * 10)
        connection.close()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(32)))

    assert sorted(Entry.objects.values_list("seq", flat=True)) == list(range(log.size()))
    assert Entry.objects.filter(kind="note").count() == 320
    assert signed_head().root == independent_root()
