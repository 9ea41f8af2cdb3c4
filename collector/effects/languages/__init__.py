"""Reads code in other languages for its calls on files, processes and the network.

`reader.py` follows the code. Each language is a table that maps its functions to actions, which are
in `files.py`, `commands.py`, `network.py`, `secrets.py` and `texts.py`. To cover another function,
add its name to the row of its action. PowerShell is a shell, and has a reader of its own.
"""
