"""The Hookwatch server."""
