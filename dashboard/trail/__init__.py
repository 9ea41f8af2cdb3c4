"""The append-only record, and the actions that derive from it."""
