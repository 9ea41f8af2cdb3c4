"""Exceptions: a blocked developer's request, and the answer to it."""
