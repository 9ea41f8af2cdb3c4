"""People, their machines, and how a machine proves who it is."""
