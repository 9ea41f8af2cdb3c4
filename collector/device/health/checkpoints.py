"""Keep the server's latest checkpoint, and have the server prove that each next one extends it.

Whoever holds the server's key can sign another history, but cannot change what devices hold.
"""

from base64 import b64decode
from contextlib import suppress
from pathlib import Path

from collector.crypto.merkle import Frontier, subtrees
from collector.device.state import State, write_atomically
from collector.messages import ReportAnswer

MOST_CONFLICTS = 20
LONGEST_NOTE = 1000


def held(state: State) -> str:
    try:
        note = state.latest_checkpoint.read_text("utf-8")
        parse(note)
    except (OSError, ValueError):
        return ""
    return note


def conflicts(state: State) -> list[Path]:
    """The checkpoints that the server's later history did not agree with."""
    return sorted(state.checkpoints.glob("conflict-*.txt"))


def parse(note: str) -> tuple[int, bytes]:
    _, size, root = note.split("\n")[:3]
    if not 0 <= int(size) < 2**53 or len(note) > LONGEST_NOTE:
        raise ValueError("Not a checkpoint.")
    return int(size), b64decode(root)


def update(state: State, earlier: str, answer: ReportAnswer) -> None:
    """Keep the checkpoint in the answer to a report that said we had `earlier`."""
    if not isinstance(later := answer.get("checkpoint"), str) or later == earlier:
        return
    with suppress(OSError, ValueError):  # On a full disk or a bad answer, keep the old one.
        parse(later)
        state.checkpoints.mkdir(exist_ok=True)
        if earlier and not extends(earlier, later, answer.get("proof")):
            if len(conflicts(state)) >= MOST_CONFLICTS:
                return
            conflict = state.checkpoints / f"conflict-{parse(earlier)[0]}.txt"
            write_atomically(conflict, earlier.encode())
        write_atomically(state.latest_checkpoint, later.encode())


def extends(earlier: str, later: str, proof: list[str] | None) -> bool:
    """`proof` has the hashes of the largest subtrees of the earlier tree, and then of the rest."""
    tree, hashes = Frontier(), iter(proof if isinstance(proof, list) else ())
    try:
        for size, root in map(parse, (earlier, later)):
            for _, leaves in subtrees(tree.size, size):
                tree.add(bytes.fromhex(next(hashes, "")), leaves)
            if (tree.size, tree.root()) != (size, root):
                return False
    except (ValueError, TypeError):
        return False
    return True
