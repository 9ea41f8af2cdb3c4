"""What programs do, one subject a file. A program that is not here only has a `run` effect."""

from __future__ import annotations

from collector.effects.programs import (
    archives,
    builtins,
    claude,
    cloud,
    containers,
    credentials,
    databases,
    editors,
    files,
    frameworks,
    git,
    interpreters,
    keys,
    permissions,
    printers,
    readers,
    releases,
    remote,
    runners,
    scripts,
    search,
    system,
    transfers,
    wrappers,
)
from collector.effects.programs.strangers import stranger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Description

SUBJECTS = (
    *(archives, builtins, claude, cloud, containers, credentials, databases, files, frameworks),
    *(git, interpreters, keys, permissions, printers, readers, remote, runners, scripts, search),
    *(editors, system, transfers, wrappers),
)
# A program such as `aws` belongs to several subjects. A table's key may hold several names.
PROGRAMS: dict[str, list[Description]] = {}
for subject in SUBJECTS:
    for names, describe in subject.PROGRAMS.items():
        for name in names.split():
            PROGRAMS.setdefault(name, []).append(describe)
# To know how a program deploys says nothing of what else it does, so it may still be a stranger.
for names, describe in releases.PROGRAMS.items():
    for name in names.split():
        PROGRAMS.setdefault(name, [stranger]).append(describe)

# After any other program, a `cd` may find a folder that is not on the disk yet.
MAKE_NO_FOLDER = {
    *("ls", "rm"),
    *" ".join([*builtins.PROGRAMS, *printers.PROGRAMS, *readers.PROGRAMS]).split(),
} - printers.CACHES.keys()


def name_of(word: str) -> str:
    """The name that a program has in the tables: `/usr/bin/Python3.12` is `python`."""
    name = word.rpartition("/")[2].lower().removesuffix(".exe")
    return name if name in PROGRAMS else name.rstrip("0123456789.").removesuffix("-cli")
