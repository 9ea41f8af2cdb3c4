"""The HTTP API for devices and for a SIEM. It bypasses Django's middleware."""
