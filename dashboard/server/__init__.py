"""Running the server: its commands, processes and health."""
