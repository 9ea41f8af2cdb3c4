"""Whether zsh may give a command another meaning than bash does.

This runs on every command, so it only looks at the text. A wrong "yes" costs a second reading.
"""

from collector.shell.scanner import NAME_CHARACTERS

SIGNS = (
    *">! &! **/ =( *( ?( +( @( !( /^ *~ <- -> |read".split(),
    "| read",
    *("repeat", "foreach", "nocorrect", "setopt ", "emulate ", "set -A", "set -o ext", "argv"),
    *("TRAP", "zshexit", "chpwd", "command_not_found", "]="),
)
_BLANKS = str.maketrans(";&|()<>`'\"", " " * 10)
_NAME = "".join(NAME_CHARACTERS)


def may_differ_in_zsh(text: str) -> bool:
    if any(sign in text for sign in SIGNS) or ("echo" in text and "\\" in text):
        return True
    if "$" in text:
        may_hold_blanks = '="' in text or "='" in text or "\\ " in text  # zsh does not split them.
        if may_hold_blanks or any(map(_is_zsh_parameter, text.split("$")[1:])):
            return True
    return any(map(_is_zsh_word, text.translate(_BLANKS).split()))


def _is_zsh_word(word: str) -> bool:
    """`=program`, also as a value, `~name`, `{command`, and a brace after a redirection."""
    starts = (word, word.partition("=")[2])
    return word == "{" or any(each[:1] in "=~{" and each[1:2].isalpha() for each in starts)


def _is_zsh_parameter(after_dollar: str) -> bool:
    """Whether it has flags, a subscript, modifiers, or another expansion in place of its name."""
    body = after_dollar.removeprefix("{")
    rest = body.lstrip(_NAME)
    if rest == body:
        return body.startswith(("=", "~", "^", "+", "@[", "*[")) or body != after_dollar
    return rest.startswith("[") or (rest.startswith(":") and rest[1:2] not in "-=?+/")
