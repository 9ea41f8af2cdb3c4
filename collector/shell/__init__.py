"""A parser for bash. It is pure: it reads text and runs nothing."""

MAX_DEPTH = 64
TOO_DEEP = f"the command is nested more than {MAX_DEPTH} levels deep"


class ShellError(Exception):
    """Bash would not run the text, or might read it another way. The message gives the cause."""
