"""Code in other languages, read for its calls on files, processes and the network.

Each language is a table. To teach it a call, add the call's name to the line of its action.
"""
