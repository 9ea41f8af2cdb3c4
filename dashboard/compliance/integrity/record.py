"""Check the trail itself: every entry, every hash and every checkpoint."""

from collections.abc import Iterator

from collector.crypto.merkle import Frontier
from dashboard.proofs import checkpoint, merkle, notes, pack
from dashboard.proofs.header import SALT_BYTES, Header, commitment
from dashboard.trail import reading, signing
from dashboard.trail.models import Checkpoint, Entry, Head
from dashboard.trail.reading import Stored
from dashboard.trail.tree import Tree, tile


class Mismatch(Exception):
    """Its message names what is wrong, and never quotes an entry."""


def check_entries(head: Head) -> Iterator[list[Stored]]:
    """Compare the entries with the tree's leaves, and yield each stretch that passes."""
    tree, latest = Tree(), 0
    _check_ends(head, tree)
    for stretch in reading.stretches(head.first, head.size):
        entries = reading.stored(reading.within(stretch))
        if missing := set(stretch) - {entry.seq for entry in entries}:
            raise Mismatch(f"Entry {min(missing)} is missing.")
        erasures = Entry.objects.filter(kind=pack.ERASED, seq__in={e.erased_by for e in entries})
        named = {each.seq: _listed(each, "entries") for each in erasures}
        for entry in entries:
            if merkle.leaf_hash(entry.header) != tree.subtree(entry.seq):
                raise Mismatch(
                    f"Entry {entry.seq} was changed: its header is not the one in the tree."
                )
            header = Header.decode(entry.header)
            stated = header.seq, header.at, header.kind
            if (entry.seq, entry.at, entry.kind) != stated or entry.at < latest:
                raise Mismatch(f"Entry {entry.seq} was changed: its number, time or kind is wrong.")
            latest = entry.at
            if entry.erased_by is not None:
                if entry.body or entry.seq not in named.get(entry.erased_by, ()):
                    raise Mismatch(f"Entry {entry.seq} has lost its body, and no erasure names it.")
            elif len(entry.salt) != SALT_BYTES or commitment(entry.salt, entry.body) != header.body:
                raise Mismatch(
                    f"Entry {entry.seq} was changed: its body is not the one that was hashed."
                )
        yield entries


def _listed(entry: Entry, name: str) -> list[int]:
    """The numbers in one field of an entry, which may not have been checked yet."""
    try:
        value = entry.read_body()[name]
    except (ValueError, LookupError, TypeError):
        return []
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, int)]


def _check_ends(head: Head, tree: Tree) -> None:
    last = Entry.objects.order_by("seq").values_list("seq", flat=True).last() or 0
    if last >= (size := Head.objects.get().size):
        raise Mismatch(f"Entry {size} or a later one was added outside the tree.")
    if stray := Entry.objects.filter(seq__lt=head.first).order_by("seq").first():
        raise Mismatch(f"Entry {stray.seq} was added before the trail's start.")
    if head.first:
        limits = (n for each in reading.of_kind(pack.PRUNED) for n in _listed(each, "below"))
        if (below := max(limits, default=0)) < head.first:
            raise Mismatch(f"Entry {below} is missing, and no pruning accounts for it.")
        if merkle.leaf_hash(bytes(head.boundary)) != tree.subtree(head.first - 1):
            raise Mismatch(f"The header of entry {head.first - 1}, the last pruned, was changed.")


def check_tree(head: Head) -> None:
    """Rebuild the tree from its leaves, and compare it with the checkpoints and upper tiles."""
    frontier, tree, keys = Frontier(), Tree(), signing.verifier_keys()
    for stretch in reading.stretches(0, head.size):
        signed = Checkpoint.objects.filter(size__gt=stretch.start, size__lte=stretch.stop).in_bulk()
        for seq in stretch:
            frontier.add(tree.subtree(seq))
            if frontier.size in signed:
                _check_checkpoint(signed[frontier.size], frontier, keys)
    level = 0
    while (leaves := merkle.TILE_WIDTH ** (level + 1)) <= head.size:
        for index, start in enumerate(range(0, head.size - leaves + 1, leaves)):
            if merkle.root(merkle.split_tile(tile(level, index))) != tree.subtree(start, leaves):
                raise Mismatch(f"The tree's hashes were changed, from entry {start} on.")
        level += 1
    if beyond := Checkpoint.objects.filter(size__gt=Head.objects.values("size")[:1]).first():
        raise Mismatch(f"Entry {head.size} is missing: {beyond.size:,} entries were signed.")


def _check_checkpoint(signed: Checkpoint, frontier: Frontier, keys: list[str]) -> None:
    try:
        stated = checkpoint.verify(signed.note, *keys)
    except notes.BadNote as error:
        raise Mismatch(f"The checkpoint of {signed.size:,} entries fails. {error}") from None
    if (stated.size, stated.root) != (frontier.size, frontier.root()):
        raise Mismatch(
            f"History was rewritten: the first {signed.size:,} entries are not as they were signed."
        )
