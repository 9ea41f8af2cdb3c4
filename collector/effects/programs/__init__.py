"""What programs do, one subject a file. A program that is not here only has a `run` effect."""

from collector.effects.programs import (
    archives,
    builtins,
    files,
    git,
    printers,
    readers,
    search,
    transfers,
    wrappers,
)

PROGRAMS = {
    name: describe
    for subject in (archives, builtins, files, git, printers, readers, search, transfers, wrappers)
    for name, describe in subject.PROGRAMS.items()
}
MAKE_NO_FOLDER = {*builtins.PROGRAMS, *printers.PROGRAMS, *readers.PROGRAMS, "ls", "rm"} - {
    *("mkdir", "source", ".", "perl", "ruby")
}
