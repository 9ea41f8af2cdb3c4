"""The `hookwatch` command."""
