"""The evidence pack, which an auditor verifies with `dashboard.proofs`."""
