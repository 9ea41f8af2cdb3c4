"""Wildcard matching, without the start-up cost of `fnmatch` and `re`."""

LONGEST_SET = 64


def matches(pattern: str, name: str, wildcards: str = "*?[") -> bool:
    """Whether the pattern covers the whole name. `wildcards` stand for `*`, `?` and `[`."""
    star, one, bracket = wildcards
    if one not in pattern and bracket not in pattern:
        return _matches_stars(pattern.split(star), name)
    at = position = 0
    retry = None
    while position < len(name):
        if pattern.startswith(star, at):
            at += 1
            retry = (at, position + 1)
        elif length := _step(pattern, at, name[position], wildcards):
            at += length
            position += 1
        elif retry:
            at, position = retry
            retry = (at, position + 1)
        else:
            return False
    return not pattern[at:].strip(star)


def _matches_stars(pieces: list[str], name: str) -> bool:
    if len(pieces) == 1:
        return name == pieces[0]
    at, end = len(pieces[0]), len(name) - len(pieces[-1])
    if at > end or not (name.startswith(pieces[0]) and name.endswith(pieces[-1])):
        return False
    for piece in pieces[1:-1]:
        at = name.find(piece, at, end)
        if at < 0:
            return False
        at += len(piece)
    return True


def _step(pattern: str, at: int, character: str, wildcards: str) -> int:
    """How much of the pattern one character uses up; 0 if it does not fit."""
    wanted = pattern[at : at + 1]
    if wanted != wildcards[2]:
        return wanted in (character, wildcards[1])
    negated = pattern.startswith(("!", "^"), at + 1)
    start = at + 1 + negated
    end = pattern.find("]", start + 1, start + LONGEST_SET)
    if end < 0:
        return character == "["
    members = pattern[start:end]
    if members.endswith(":") and pattern.startswith("]]", end):
        return end + 2 - at  # A named class, such as [[:alpha:]], is taken to fit anything.
    dashes = [i for i in range(1, len(members) - 1) if members[i] == "-"]
    found = character in members or any(
        members[i - 1] <= character <= members[i + 1] for i in dashes
    )
    return end + 1 - at if found != negated else 0
