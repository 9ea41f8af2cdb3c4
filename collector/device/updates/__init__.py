"""Receive policies and grants from the server, and put them into force."""
