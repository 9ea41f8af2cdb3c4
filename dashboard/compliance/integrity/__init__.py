"""The server's check of its own trail."""
