"""What a tool call would do, worked out without doing it. `calls.effects` is the way in."""

ENGINE = 3  # Stored with every decision. Raise it when the same call gives other effects.
MAX_COMMAND_LENGTH = 1 << 20


class Undecidable(Exception):
    """The call cannot be judged in full. The message gives the cause, as a clause."""


class Exhausted(Undecidable):
    """The time or the room for the whole call is used up, so no other part can be followed."""
