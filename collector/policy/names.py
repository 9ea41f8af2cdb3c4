"""Whether a host, a URL, a variable or an environment is in a list of names.

A name matches whole words: `prod` is in `db.prod.example` and `PROD_URL`, but not in `product`.
One with a wildcard must cover the whole host. One that starts with `!` is an exception.
"""

from collector.shell.patterns import matches


def is_listed(targets: list[str], names: list[str]) -> bool:
    wanted = [name.lower() for name in names if not name.startswith("!")]
    spared = [name[1:].lower() for name in names if name.startswith("!")]
    return any(_is_in(target, wanted) and not _is_in(target, spared) for target in targets)


def _is_in(target: str, names: list[str]) -> bool:
    words = _words(target)
    host = target.lower().rpartition("//")[2].partition("/")[0].partition(":")[0]
    return any(matches(name, host) if "*" in name else _words(name) in words for name in names)


def _words(text: str) -> str:
    """`shopProd01.example` as " shop prod 01 example "."""
    letters = []
    for before, letter in zip(f" {text}", text, strict=False):
        is_start = letter.isdigit() != before.isdigit() or (letter.isupper() and before.islower())
        letters.append(" " * is_start + letter if letter.isalnum() else " ")
    return f" {' '.join(''.join(letters).lower().split())} "
