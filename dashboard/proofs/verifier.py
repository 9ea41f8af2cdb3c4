"""Verify an evidence pack, and say what that proves. docs/evidence.md gives the same steps."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from collector.crypto.merkle import Frontier
from collector.model import Json
from dashboard.proofs import checkpoint, notes, pack, succession
from dashboard.proofs.archive import MAX_BYTES, Archive, Unverified, open_archive
from dashboard.proofs.checkpoint import TreeHead
from dashboard.proofs.entries import Entries

MAX_SUCCESSIONS = 200


def verify(path: str, keys: Sequence[str], earlier: Sequence[TreeHead] = ()) -> list[str]:
    """Return what is proved, as sentences. Raises `Unverified` at the first thing that fails."""
    with open_archive(path) as archive:
        manifest, trusted = _signed_manifest(archive, keys)
        _check_listing(archive, manifest["files"])
        try:
            head = checkpoint.verify(archive.read(pack.CHECKPOINT).decode(), *trusted)
        except ValueError as error:
            raise Unverified(f"{pack.CHECKPOINT} fails. {error}") from None
        _check_proof(archive, head, earlier)

        entries = Entries()
        leaves = ((seq, leaf) for kind, seq, _, leaf in _proof(archive) if kind == b"entry")
        headers = entries.read(leaves, archive.lines(pack.ENTRIES))
        completeness = _completeness(manifest, head, headers, entries)
        _check_files(archive, manifest["files"], entries.policies)

    proved = [
        f"Genuine: {entries.bodies:,} entries are as {head.origin} signed them, in a trail of "
        f"{head.size:,}. All {len(manifest['files'])} files match the signed manifest.",
        *completeness,
    ]
    if entries.erased:
        proved.append(f"Erased: {entries.erased:,} entries, each named by an erasure in the trail.")
    proved += [f"Key: {why} The earlier key signed the next." for why in trusted.values() if why]
    agreed = [f"Consistent with the earlier checkpoint of {old.size:,} entries." for old in earlier]
    unchecked = "Not checked: that history is as it was before. Give --since an earlier checkpoint."
    return proved + (agreed or [unchecked])


def _signed_manifest(archive: Archive, keys: Sequence[str]) -> tuple[pack.Manifest, dict[str, str]]:
    manifest = archive.read(pack.MANIFEST)
    try:
        successions = [str(each) for each in json.loads(archive.read(pack.KEYS))[:MAX_SUCCESSIONS]]
        trusted = succession.follow(keys, successions)
        lines, _ = notes.verify(archive.read(pack.SIGNATURE).decode(), trusted)
    except notes.WrongKey:
        raise Unverified(
            "The pack is not signed by this key. It is another server's, or is older than the key."
        ) from None
    except (ValueError, TypeError, LookupError, RecursionError):
        raise Unverified(f"{pack.SIGNATURE} or {pack.KEYS} was changed after signing.") from None
    if lines != [pack.MANIFEST_TITLE, sha256(manifest).hexdigest()]:
        raise Unverified(f"{pack.MANIFEST} was changed after it was signed.")
    signed: pack.Manifest = json.loads(manifest)
    if signed["v"] > pack.VERSION:
        raise Unverified(f"The pack is of version {signed['v']}. It needs a newer Hookwatch.")
    return signed, trusted


def _check_listing(archive: Archive, files: dict[str, pack.SignedFile]) -> None:
    """A file that has grown only a little is read, so that the entry at fault can be named."""
    if added := archive.sizes.keys() - files.keys() - {pack.MANIFEST, pack.SIGNATURE}:
        raise Unverified(f"{min(added)!a} was added: the manifest does not list it.")
    for name, signed in files.items():
        if name not in archive.sizes:
            raise Unverified(f"{name} is missing.")
        if archive.sizes[name] > signed["bytes"] + MAX_BYTES:
            raise Unverified(f"{name} is far larger than the {signed['bytes']:,} bytes signed.")


def _proof(archive: Archive) -> Iterator[tuple[bytes, int, int, bytes]]:
    """Yield the kind, first leaf, number of leaves and hash of each part of the tree."""
    for line in archive.lines(pack.PROOF):
        kind, start, leaves, subtree = line.split()
        if kind not in (b"entry", b"subtree"):
            raise ValueError(kind)
        yield kind, int(start), int(leaves), bytes.fromhex(subtree.decode())


def _check_proof(archive: Archive, head: TreeHead, earlier: Sequence[TreeHead]) -> None:
    tree, wanted = Frontier(), {each.size for each in earlier}
    roots = {0: tree.root()}
    try:
        for kind, start, leaves, subtree in _proof(archive):
            if start != tree.size or (kind == b"entry" and leaves != 1):
                raise Unverified(f"Entry {tree.size} is missing or out of order in {pack.PROOF}.")
            tree.add(subtree, leaves)
            if tree.size in wanted:
                roots[tree.size] = tree.root()
    except ValueError:
        raise Unverified(f"{pack.PROOF} cannot be read at entry {tree.size}.") from None
    if (tree.size, tree.root()) != (head.size, head.root):
        raise Unverified(f"{pack.PROOF} does not lead to the root that was signed.")
    for each in earlier:
        that = f"the checkpoint of {each.size:,} entries"
        if each.size > head.size:
            raise Unverified(
                f"The pack's trail has only {head.size:,} entries. Either {that} is the later of "
                "the two, or entries were removed."
            )
        if each.size not in roots:
            raise Unverified(f"The pack has no proof for {that}. Export again, and give it that.")
        if roots[each.size] != each.root:
            other = f" That one is of {each.origin!a}." if each.origin != head.origin else ""
            raise Unverified(f"History was rewritten: the trail does not agree with {that}.{other}")


def _completeness(
    manifest: pack.Manifest, head: TreeHead, headers: Iterable[tuple[Json, bool]], entries: Entries
) -> list[str]:
    """Check that no entry of the period that matches the filter is left out, and say so."""
    if manifest["selector"] is None:
        filters = json.dumps(manifest["filters"])
        for _ in headers:  # Reading them is what verifies them.
            pass
        return [f"Completeness is not provable: headers cannot answer the filter {filters}."]

    first, end = manifest["range"]
    if not 0 <= first <= end <= head.size:
        raise Unverified(f"{pack.MANIFEST} gives a range that is not within the trail.")
    start, stop = manifest["period"]["from"], manifest["period"]["to"]
    selector = pack.Selector(**manifest["selector"])
    # The entry on each side of the range must be there too. Its time shows that it is outside.
    expected, last = max(first - 1, 0), min(end, head.size - 1)
    time_before, last_time = None, 0
    for header, is_accounted_for in headers:
        seq, at = header["seq"], header["at"]
        if seq < expected or expected > last:
            continue
        if seq > expected:
            break
        expected, last_time = expected + 1, at
        if seq < first:
            time_before = at
        elif seq == end:
            if stop is None or at < stop:
                raise Unverified(f"Entry {seq} is in the period, and was left out.")
        elif selector.wants(header) and not is_accounted_for:
            raise Unverified(f"Entry {seq} matches the filter, and its body was withheld.")
    if expected <= last:
        raise Unverified(f"Entry {expected} is missing.")

    pruned = []
    since = _time(start) if start else "the trail's start"
    if time_before is not None and time_before >= (start or 0):
        if entries.pruned_below < first:
            raise Unverified(f"Entry {first - 1} is in the period, and was left out.")
        cutoff = _time(time_before)
        pruned = [f"Pruned: what was logged up to {cutoff} is gone, as the trail records."]
        if stop is not None and time_before >= stop:
            return [*pruned, "That is the whole of the period."]
        since = "then"
    until = f"the checkpoint, at {_time(last_time)}"
    if stop is not None and last_time >= stop:
        until = f"but not including {_time(stop)}"
    is_filtered = any(manifest["selector"].values())
    matching = f" that matches {json.dumps(manifest['selector'])}" if is_filtered else ""
    return [*pruned, f"Complete: it has every entry{matching} logged from {since} up to {until}."]


def _time(milliseconds: int) -> str:
    when = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=milliseconds)
    return when.isoformat(" ", "milliseconds" if when.microsecond else "seconds")[:-6] + " UTC"


def _check_files(
    archive: Archive, files: dict[str, pack.SignedFile], policies: dict[int, str]
) -> None:
    for name, signed in files.items():
        if archive.sha256(name) != signed["sha256"]:
            raise Unverified(f"{name} was changed after it was signed.")
    for version, published in policies.items():
        if (name := pack.policy_file(version)) in files and files[name]["sha256"] != published:
            raise Unverified(f"{name} is not the policy that the trail says was published.")
