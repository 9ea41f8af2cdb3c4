"""Checkpoints, and the keys that verify them."""

from collections.abc import Iterator
from contextlib import contextmanager

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import transaction

from dashboard.proofs import checkpoint, notes, succession
from dashboard.trail import keys, log
from dashboard.trail.models import Checkpoint, Head, Succession
from dashboard.trail.tree import Tree


class Forked(Exception):
    """A log must never sign two histories that disagree."""

    def __init__(self, size: int) -> None:
        super().__init__(
            f"The database does not agree with the last checkpoint, of {size:,} entries, so no "
            "more are signed. It was altered, or replaced by an older copy. Restore a backup with "
            "`hookwatch-server restore`, or go on with `hookwatch-server accept-history`."
        )


def sign_checkpoint(*, to_hand_out: bool = False) -> Checkpoint:
    """Sign the trail at its present size, or return the checkpoint that already does."""
    # Durable: a signature over entries that are then rolled back would fork the log.
    with transaction.atomic(durable=True):
        head, tree = Head.objects.select_for_update().get(), Tree()
        require_no_fork(head, tree)
        stated = checkpoint.TreeHead(head.origin, head.size, tree.root(head.size))
        note = checkpoint.sign(stated, keys.trail_key())
        signed, _ = Checkpoint.objects.get_or_create(size=head.size, defaults={"note": note})
        if signed.note != note:
            raise Forked(head.size)
        if to_hand_out:
            Checkpoint.objects.filter(size=head.size).update(is_handed_out=True)
        if note != keys.last_signed():
            keys.remember_signed(note)
    return signed


def require_no_fork(head: Head, tree: Tree) -> None:
    """The last checkpoint is kept beside the key, so altering the database cannot change it."""
    if note := keys.last_signed():
        last = checkpoint.read(note)
        if last.origin != head.origin or not tree.extends(last, head.size):
            raise Forked(last.size)


def verifier_key() -> str:
    return notes.verifier_key(Head.objects.get().origin, keys.trail_key().public_key())


def verifier_keys() -> list[str]:
    """The current key, then the earlier ones. They come from files, not from the database."""
    return list(dict.fromkeys([verifier_key(), *keys.earlier()]))


def successions(of: str) -> list[str]:
    return list(Succession.objects.filter(of=of).values_list("note", flat=True))


@contextmanager
def rotating(name: str, successor: Ed25519PrivateKey, *, actor: str) -> Iterator[Succession]:
    """A transaction in which the key `name` is replaced. The caller fills in the succession."""
    settle_keys()
    of = Succession.Of.TRAIL if name == keys.TRAIL else Succession.Of.POLICY
    with transaction.atomic(durable=True), log.writing():
        yield (record := Succession(of=of))
        log.log_change("key.rotated", actor=actor, of=of)
        record.save()
        keys.stage(name, successor, record.note)
    settle_keys()


def settle_keys() -> None:
    """Finish a rotation, or clear away one that was cut short."""
    if keys.has_staged():
        with log.writing():
            keys.settle_staged()


def rotate_key(*, actor: str) -> None:
    successor = keys.new_signing_key()
    with rotating(keys.TRAIL, successor, actor=actor) as record:
        head = Head.objects.get()
        require_no_fork(head, Tree())
        verifier = notes.verifier_key(head.origin, successor.public_key())
        _name_successor(record, head, verifier, succession.ROTATED)


def rename_log(cause: str, *, actor: str) -> None:
    """Continue under a new origin, because history may lack what was signed under the old one."""
    with log.writing() as head:
        before, origin = head.origin, keys.new_origin()
        record = Succession(of=Succession.Of.TRAIL)
        verifier = notes.verifier_key(origin, keys.trail_key().public_key())
        _name_successor(record, head, verifier, cause)
        record.save()
        Head.objects.update(origin=origin)
        tree = Tree()
        while (last := Checkpoint.objects.last()) and not tree.extends(
            checkpoint.read(last.note), head.size
        ):
            last.delete()
        log.log_change("trail.renamed", actor=actor, cause=cause, before=before, after=origin)
    keys.remember_signed("")


def _name_successor(record: Succession, head: Head, successor: str, cause: str) -> None:
    record.predecessor = verifier_key()
    record.note = succession.sign(successor, cause, head.size, head.origin, keys.trail_key())
    keys.remember_earlier(record.predecessor)
