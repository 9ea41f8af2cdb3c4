"""Connections to other servers: where they may go, whom they trust, and why they fail."""
