"""What programs do, one subject a file. A program that is not here only has a `run` effect."""

from collector.effects.programs import (
    archives,
    builtins,
    files,
    git,
    keys,
    printers,
    readers,
    search,
    transfers,
    wrappers,
)

SUBJECTS = (archives, builtins, files, git, keys, printers, readers, search, transfers, wrappers)
PROGRAMS = {name: describe for subject in SUBJECTS for name, describe in subject.PROGRAMS.items()}
# After any other program, a `cd` may find a folder that is not on the disk yet.
MAKE_NO_FOLDER = {"ls", "rm", *builtins.PROGRAMS, *printers.PROGRAMS, *readers.PROGRAMS}
MAKE_NO_FOLDER -= {"mkdir", "source", ".", "perl", "ruby"}
