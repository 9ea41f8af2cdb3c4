"""Take events from the spool, redact them, and deliver them to the server."""
