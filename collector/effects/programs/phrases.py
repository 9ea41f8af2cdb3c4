"""Tables of what a program's subcommands do.

A table maps programs to meanings, and each meaning to phrases with commas between them:

    "kubectl oc": {"harmless": "delete pod|pods !--all", "teardown": "delete, scale --replicas=0"}

A phrase's words must be the first operands, whatever options stand between them. `a|b` is either
word, `*` is a wildcard within a word, and `...` is any number of words. An option must be given
somewhere, and `!--option` must not be. The first meaning that fits is the one. Phrases are in
lower case, and fit any.
"""

from __future__ import annotations

from collector.effects.text.marks import shown
from collector.shell.patterns import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Description, Run, Table

    Meanings = dict[str, str]

REHEARSALS = frozenset(
    """--help -help --dry-run -dry-run --dryrun --dry_run --pretend --preview-only --what-if -whatif
    --generate-cli-skeleton --validate-only""".split()
)
NOT_REHEARSALS = frozenset(("--dry-run=none", "--dry-run=false"))
LONGEST_CLUSTER = len("-xzvf")


class Arguments:
    """A command line, read without knowing which of its options take a value."""

    __slots__ = ("operands", "options")

    def __init__(self, args: list[str]) -> None:
        self.options = {"--help"} if args[-1:] == ["-h"] else set()  # Elsewhere it names a host.
        self.operands: list[tuple[str, bool]] = []  # Each with whether it may be an option's value.
        option = ""
        for word in map(shown, args):
            if not word.startswith("-"):
                self.operands.append((word.lower(), bool(option)))
                self.options.add(f"{option}={word}".lower())
            elif word[1:].isalpha() and len(word) <= LONGEST_CLUSTER:
                self.options.update(f"-{letter}" for letter in word[1:].lower())
            if word.startswith("-"):
                self.options.update((word.lower(), word.partition("=")[0].lower()))
            option = word if word.startswith("-") and "=" not in word else ""

    @property
    def is_rehearsal(self) -> bool:
        if self.options & NOT_REHEARSALS:
            return False
        return bool(self.options & REHEARSALS) or ("help", False) in self.operands

    def say(self, phrases: str) -> bool:
        return any(self._fit(phrase.split()) for phrase in phrases.split(",") if phrase)

    def _fit(self, phrase: list[str]) -> bool:
        words = [word for word in phrase if word[0] not in "-!"]
        return self._start_with(words) and all(
            self._give(word.removeprefix("!")) != (word[0] == "!")
            for word in phrase
            if word[0] in "-!"
        )

    def _give(self, patterns: str) -> bool:
        return any(_is_one_of(patterns, option) for option in self.options)

    def _start_with(self, words: list[str]) -> bool:
        reached = {0}
        for operand, may_be_value in self.operands:
            if len(words) in reached or not reached:
                break
            staying = {at for at in reached if may_be_value or words[at] == "..."}
            tried = {at + (words[at] == "...") for at in reached}
            reached = staying | {at + 1 for at in tried if _is_one_of(words[at], operand)}
        return len(words) in reached


def _is_one_of(patterns: str, word: str) -> bool:
    return any(matches(pattern, word) for pattern in patterns.split("|"))


def meaning(args: list[str], meanings: Meanings) -> str:
    """What the arguments say, or the empty string if it is harmless or not in the table."""
    arguments = Arguments(args)
    if arguments.is_rehearsal:
        return ""
    found = next((name for name, phrases in meanings.items() if arguments.say(phrases)), "")
    return "" if found == "harmless" else found


def operations(table: dict[str, Meanings]) -> Table:
    """Descriptions for a table whose meanings are the names of operations."""

    def describing(meanings: Meanings) -> Description:
        def describe(run: Run) -> None:
            if name := meaning(run.args, meanings):
                run.operation(name, run.args)

        return describe

    return {programs: describing(meanings) for programs, meanings in table.items()}
