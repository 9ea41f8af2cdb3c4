"""The table that describes one language: its tokens, and the action for each function."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.languages.process import Action

# What is special inside quotes. A match outside the named groups is kept as it stands.
ESCAPED = r"(?P<escape>\\(?:x[0-9a-fA-F]{2}|.))"
LITERAL = r"(?P<escape>\\[\\'])"
NEVER = r"(?!)"
LONGEST_NAME = 80

# Keywords and signs that mean the same are read as one token, which is the key. "" drops them.
ROLES = {
    "": "await async new const let var my our local",
    ";": "; \n return else try finally then do end and && foreach",
    "if": "if elif elsif unless while until with",
    "def": "def function lambda sub",
    "||": "|| ?? or",
    **{word: word for word in ("for", "in", "as", "import", "from")},
}


class Language:
    """In `calls` and `properties`, `.name` is a method, whose object is its first argument."""

    def __init__(
        self,
        *,
        comment: str,
        quotes: dict[str, str],  # Each opening quote, and what is special after it.
        calls: dict[Action, str],
        properties: dict[Action, str],  # These are used without arguments.
        roles: dict[str, str],
        name: str = r"[\w$]+",
        member: str = r"\s*\??\.",
        opaque: str = NEVER,  # Other literals, whose text is of no use.
        heredoc: str = NEVER,
        ignored: str = NEVER,  # The parts of a call's name that make no difference.
        keyword_sign: str = "",
        has_patterns: bool = True,
        has_bare_calls: bool = False,
    ) -> None:
        self.token = re.compile(
            rf"(?P<member>(?:{member})[^\W\d]\w*)|(?P<skip>[ \t\r]+|\\\n|{comment})"
            rf"|(?P<opaque>{opaque})|(?P<heredoc>{heredoc})|(?P<quote>{'|'.join(quotes)})"
            rf"|(?P<number>\d\w*)|(?P<name>{name})"
            r"|(?P<sign>\n\s*|[=!]=+|=[>~]|\.\.+|(?:\|\||&&|\?\?|[-+*/%.<>])=?|.)",
            re.DOTALL,
        )
        self.quotes = quotes
        self.properties = {name for names in properties.values() for name in names.split()}
        entries = (*calls.items(), *properties.items())
        self.calls = {name: action for action, names in entries for name in names.split()}
        parts = (*ROLES.items(), *roles.items())
        self.roles = {word: role for role, words in parts for word in words.split(" ")}
        self.ignored = re.compile(ignored)
        self.keyword_sign = keyword_sign
        self.has_patterns = has_patterns
        self.has_bare_calls = has_bare_calls

    def plain(self, name: str) -> str:
        """The name without the parts that make no difference, as the table spells it."""
        return self.ignored.sub("", name[-LONGEST_NAME:])
