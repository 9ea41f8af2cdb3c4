"""The ways in which a script can use a text."""

import re
from collections.abc import Iterable
from enum import Flag, auto
from functools import reduce
from operator import or_

from collector.redaction.commands.syntax import Word


class Use(Flag):
    """What is done with a text. With none of these, it is only shown."""

    NONE = 0
    FILE = auto()
    OTHER = auto()
    CODE = auto()
    SHELL = auto()
    POWERSHELL = auto()
    SECRET = auto()
    PASSWORD = auto()
    LOGINS = auto()  # Lines of `user:password`.
    FIRST_LINE = auto()  # Only its first line is a password, as for `sudo -S`.
    EDITS = auto()  # It is a script that changes a file, as for `sed -i`.
    # With CODE, these say which language it is in.
    PYTHON = auto()
    JAVASCRIPT = auto()
    RUBY = auto()
    PERL = auto()
    PHP = auto()


ANY_SECRET = Use.SECRET | Use.PASSWORD | Use.LOGINS
LANGUAGES = {name: Use[name.upper()] for name in ("python", "javascript", "ruby", "perl", "php")}
ANY_RUN = reduce(or_, LANGUAGES.values(), Use.CODE | Use.SHELL | Use.POWERSHELL)


def union(uses: Iterable[Use]) -> Use:
    return reduce(or_, uses, Use.NONE)


def unclosed_use(word: Word) -> Use:
    """An unclosed quote swallows the rest of the command, which may have been meant for a file."""
    return Use.FILE if not word.is_closed and re.search(r"[>|]|<<", word.text) else Use.NONE
