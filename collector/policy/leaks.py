"""Which of the secrets that redaction finds look live, and so are worth stopping work for.

Redaction may err towards hiding. This errs the other way, and is cheap where it finds nothing.
"""

from __future__ import annotations

from collector.policy.secret_patterns import PATTERNS, PROGRAM_FLAGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from collector.policy.secrets import Span

    Json = dict[str, Any]

KEYWORDS = {word for row in (*PATTERNS, *PROGRAM_FLAGS) for word in row[1].split()}
# These are known only by the name beside them. All other kinds have a provider's own format.
BY_NAME = frozenset(("password", "token", "secret", "key", "cookie"))
STAND_INS = """example sample dummy fake mock placeholder changeme redacted your xxxx 0000
    123456 abcdef""".split()
MADE_UP = "test demo local dev foo pass secret admin hunter2 default invalid wrong".split()
LOCK_FILES = (".lock", "-lock.json", "-lock.yaml", ".lockb", ".lock.hcl", ".lock.json", "go.sum")
TRIAL_FOLDERS = frozenset("test tests __tests__ spec e2e fixtures testdata docs examples".split())
TRIAL_NAMES = ("test_", "_test.", ".test.", ".spec.", "_spec.", "conftest", "seed", ".md")
HEX = frozenset("0123456789abcdefABCDEF-")
SHORTEST = 8
DIGITS = frozenset("0123456789")
_BREAKS = str.maketrans(dict.fromkeys("()[]{},;:=\"'", " "))


def live_secrets(text: str, path: str = "") -> list[Span]:
    """Each one's start, end and kind. `path` is the file that holds the text, if there is one."""
    if path.endswith(LOCK_FILES):
        return []
    found = []
    for offset, part in _suspect_parts(text):
        from collector.policy.secrets import find_secrets  # It needs `re`, which is slow to load.

        for start, end, kind in find_secrets(part):
            if _looks_live(kind, part[start:end], part[end : end + 80], path):
                found.append((offset + start, offset + end, kind))
    return found


def _suspect_parts(text: str) -> Iterator[tuple[int, str]]:
    """The lines with a keyword, and with a word that could be a secret."""
    lowered = text.lower()
    if "private key" in lowered and "-----" in text:  # It runs over many lines.
        yield 0, text
        return
    present, offset = [word for word in KEYWORDS if word in lowered], 0
    for line in text.splitlines(keepends=True) if present else ():
        if any(map(line.lower().__contains__, present)) and any(map(_may_be_one, _words(line))):
            yield offset, line
        offset += len(line)


def _words(line: str) -> list[str]:
    return line.translate(_BREAKS).split()


def _may_be_one(word: str) -> bool:
    return len(word) >= (30 if DIGITS.isdisjoint(word) else SHORTEST) and not word.isdigit()


def _looks_live(kind: str, value: str, after: str, path: str) -> bool:
    lowered = value.lower()
    if kind == "private-key":
        return len(value) > 60
    if kind == "hook-arguments" or len(set(value)) < SHORTEST - 1:
        return False
    if kind not in BY_NAME:
        is_for_trials = "_test_" in lowered or (kind == "jwt" and _is_trial(path))
        return not (is_for_trials or any(word in lowered for word in STAND_INS))
    if any(word in lowered for word in STAND_INS) or value[0] in "$<{" or " " in value:
        return False
    if HEX.issuperset(value):  # A hash or a UUID, unless it is of the length that API keys have.
        return len(value) == 32 and "-" not in value and kind != "password" and not _is_trial(path)
    if _is_random(value):
        return not lowered.startswith(("sha1-", "sha256", "sha384", "sha512", "pk_", "ssh-"))
    if kind != "password" or _is_trial(path) or DIGITS.isdisjoint(value) or len(value) < SHORTEST:
        return False
    if after.startswith("@"):  # In a URL, the host says whether it guards anything.
        host = after[1:].partition("/")[0].partition(":")[0].lower()
        return "." in host and not (host.startswith("127.") or "example" in host or "local" in host)
    return value != lowered and not any(word in lowered for word in MADE_UP)


def _is_random(value: str) -> bool:
    """Names and words stay with small letters for long stretches, and random text does not."""
    kinds = ["0" if c.isdigit() else "A" if c.isupper() else "a" for c in value if c.isalnum()]
    switches = sum(map(str.__ne__, kinds, kinds[1:]))
    return len(kinds) >= 16 and "0" in kinds and switches >= 0.4 * len(kinds)


def _is_trial(path: str) -> bool:
    *folders, name = path.lower().split("/")
    return not TRIAL_FOLDERS.isdisjoint(folders[-3:]) or any(part in name for part in TRIAL_NAMES)


def in_words(kind: str) -> str:
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {kind.replace('-', ' ')}"


def leak(how: str, kind: str, where: str) -> Json:
    """The effect. It names the kind of secret, and never holds the secret."""
    return {"kind": "secret", "how": how, "source": f"{in_words(kind)} in {where}"}


def leaks(
    effects: list[Json], ways: set[str], standing: Callable[[str, str], str]
) -> Iterator[Json]:
    """The secrets that a call or a prompt would put somewhere, in those of `ways` that are wanted.

    `standing(path, secret)` is "write", "loose" outside any repository, or "" where it is no leak.
    """
    for effect in effects:
        if effect["kind"] == "prompt" and "prompt" in ways:
            kinds = dict.fromkeys(kind for *_, kind in live_secrets(effect["text"]))
            yield from (leak("prompt", kind, "the prompt") for kind in kinds)
        elif effect["kind"] == "content" and "write" in ways:
            path, text = effect["path"], effect["text"]
            for start, end, kind in live_secrets(text, path):
                if how := standing(path, text[start:end]):
                    name = path.removeprefix(effect["project"] + "/")
                    where = {key: effect[key] for key in ("path", "homes", "project")}
                    yield leak(how, kind, name) | where
                    break
