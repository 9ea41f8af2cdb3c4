"""The append-only record: entries, the Merkle tree, the keys, and the followers' cursors."""
