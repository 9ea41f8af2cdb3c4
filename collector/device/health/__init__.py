"""Check that this device is guarded, and report its state to the server."""
