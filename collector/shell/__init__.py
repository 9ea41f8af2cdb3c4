"""A parser for bash. It is pure: it reads text and runs nothing."""

MAX_DEPTH = 64


class ShellError(Exception):
    """The text is not a command that bash would run. The message gives the cause."""
