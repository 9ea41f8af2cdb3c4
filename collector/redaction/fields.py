"""The terms in which each agent's adapter writes its allow-list of payload fields."""

from enum import Enum, auto


class Allow(Enum):
    """The values that a field may send. Any other type of value is withheld."""

    SCALAR = auto()  # A number, a boolean or null.
    TEXT = auto()  # Those, or a string.
    WORDS = auto()  # Those, or a list of strings.
    COMMAND = auto()  # As WORDS, but without the text that the command only writes to a file.
    FIRST_LINE = auto()  # A string's first line. What follows is usually a tool's output.
    SQL = auto()  # A string that starts like an SQL statement.


Fields = dict[str, "Allow | Fields"]


def allow(values: Allow, names: str) -> Fields:
    return dict.fromkeys(names.split(), values)
