"""What auditors need: exports, forwarding, retention, integrity checks and the audit log."""
