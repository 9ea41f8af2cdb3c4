"""Counting brackets as bash does within arithmetic, where it skips only what is quoted."""

from collector.shell import ShellError


def check_balance(source: str, opener: str, closer: str) -> None:
    if opener not in source and closer not in source:
        return
    unclosed, quote, escaped = 0, "", False
    for at, character in enumerate(source):
        if escaped or (character == "\\" and quote != "'"):
            escaped = not escaped
        elif quote:
            quote = "" if character == quote[-1] else quote
        elif character in "'\"":
            quote = "$" + character if source[at - 1 : at] == "$" else character
        elif (unclosed := unclosed + (character == opener) - (character == closer)) < 0:
            break
    if unclosed:
        raise ShellError(f"the command has a `{opener}{closer}` that can be read in two ways")
