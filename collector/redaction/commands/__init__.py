"""Find the parts of a command that must stay on the device: secrets, and text written to files.

Only the sender and the server load this. No hook waits for it.
"""
