"""Find what a command must not carry off the device: named secrets, and text written to files.

Only the sender and the server load this. No hook waits for it.
"""
