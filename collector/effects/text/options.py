"""A program's arguments, read the way that `getopt_long` reads them."""


class Options:
    """`valued` names the options that take a value, as in "-o --output".

    With `in_order`, the first operand ends the options, as for a program that runs another.
    """

    def __init__(self, args: list[str], valued: str = "", in_order: bool = False) -> None:
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        takes_value = valued.split()
        rest = iter(args)
        for word in rest:
            if word == "--":
                break
            if word.startswith("--"):
                name, equals, value = word.partition("=")
                if not equals and name in takes_value:
                    value = next(rest, "")
                self.given.append((name, value))
            elif word.startswith("-") and word != "-":
                for end, letter in enumerate(word[1:], start=2):
                    if f"-{letter}" in takes_value:
                        self.given.append((f"-{letter}", word[end:] or next(rest, "")))
                        break
                    self.given.append((f"-{letter}", ""))
            else:
                self.operands.append(word)
                if in_order:
                    break
        self.operands += rest

    def values(self, names: str) -> list[str]:
        """The value of each use of these options. A long one may be abbreviated."""
        wanted = names.split()
        return [
            value
            for given, value in self.given
            if any(name.startswith(given) if given[1] == "-" else name == given for name in wanted)
        ]

    def last(self, names: str) -> str:
        """The value that wins if these options are given several times, or the empty string."""
        return "".join(self.values(names)[-1:])

    def has(self, names: str) -> bool:
        return bool(self.values(names))
