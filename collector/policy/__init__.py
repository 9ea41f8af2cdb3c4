"""Rules and policies: their schema, matching, index and compatibility, and the built-in rules.

Nothing here reads a file or uses the network, so devices and the server run the same code.
"""
