"""Find what a command must not carry off the device: named secrets, and text written to files.

Only the sender loads this. No hook waits for it.
"""
