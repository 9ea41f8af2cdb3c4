"""Resolves paths, and finds their zones and repositories. Only `probe.py` reads the disk."""
