"""The audit log: what users and the server did, in words."""
