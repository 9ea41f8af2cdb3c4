"""Programs that make and print keys. Using a key, or making a new one, has no effect here."""

from __future__ import annotations

from itertools import pairwise

from collector.effects.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

PRINT_THEIR_INPUT = (["rsa"], ["ec"], ["pkey"], ["pkcs8"], ["base64"], ["enc"])
KEYGEN_VALUES = "-f -t -b -C -N -P -m -a -E"


def openssl(run: Run) -> None:
    given = dict(pairwise([*run.args, ""]))  # Each word, with the one that follows it.
    is_hidden = given.keys() & {"-out", "-pubout", "-pubin"} or (
        "-noout" in given and "-text" not in given
    )
    if run.args[:1] in PRINT_THEIR_INPUT and not is_hidden:
        run.files("read", [given.get("-in", "")])
    is_new_key = run.args[:1] in (["genrsa"], ["genpkey"]) or "-genkey" in given
    _replace(run, given.get("-out" if is_new_key else "-keyout", ""))


def ssh_keygen(run: Run) -> None:
    options = Options(run.args, KEYGEN_VALUES)
    if options.has("-t -b"):
        _replace(run, "".join(options.values("-f")[-1:]))


def _replace(run: Run, path: str) -> None:
    if run.probe.exists(run.path(path)):
        run.files("write", [path])


PROGRAMS: Table = {"openssl": openssl, "ssh-keygen": ssh_keygen}
