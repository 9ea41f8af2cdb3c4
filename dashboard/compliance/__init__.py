"""The server's check of its own trail, and the log of what users did."""
