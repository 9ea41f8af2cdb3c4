"""Programs that make and print keys. Using a key has no effect here."""

from __future__ import annotations

from collector.effects.text.marks import UNKNOWN
from collector.effects.text.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

PRINT_THEIR_INPUT = (["rsa"], ["ec"], ["pkey"], ["pkcs8"], ["pkcs12"], ["base64"], ["enc"])
PUBLIC = {"-pubout", "-pubin", "-nokeys"}
KEYGEN_VALUES = "-f -t -b -C -N -P -m -a -E"


def openssl(run: Run) -> str:
    given = dict(
        zip(run.args, [*run.args[1:], ""], strict=False)
    )  # Each word, with the one that follows it.
    is_hidden = given.keys() & {"-out", *PUBLIC} or ("-noout" in given and "-text" not in given)
    if run.args[:1] in PRINT_THEIR_INPUT and not is_hidden:
        run.files("read", [given.get("-in", "")])
    makers = (["genrsa"], ["genpkey"], ["rsa"], ["ec"], ["pkey"], ["pkcs8"], ["pkcs12"])
    is_new_key = (run.args[:1] in makers or "-genkey" in given) and not given.keys() & PUBLIC
    run.files("write", [given.get("-out" if is_new_key else "-keyout", "")])
    return run.filtered() if run.args[:1] in PRINT_THEIR_INPUT else UNKNOWN


def gpg(run: Run) -> str:
    options = Options(run.args, "-o --output -r --recipient -u --local-user --passphrase")
    if any(name.startswith("--export-secret") for name, _ in options.given):
        run.files("read", [f"{run.scope.get('HOME')}/.gnupg"], recursive=True)
    run.files("read", options.operands if options.has("-c -e --symmetric --encrypt") else [])
    return run.filtered()


def ssh_keygen(run: Run) -> None:
    options = Options(run.args, KEYGEN_VALUES)
    if options.has("-t -b"):
        run.files("write", options.values("-f"))


PROGRAMS: Table = {"openssl": openssl, "gpg": gpg, "ssh-keygen": ssh_keygen}
