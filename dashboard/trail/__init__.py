"""The append-only record: entries, the Merkle tree and the keys."""
