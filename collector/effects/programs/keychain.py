"""`security`, which manages the keychains of macOS. Each of them counts as a secret file."""

from __future__ import annotations

import os

from collector.effects.text.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

VALUED = "-a -c -C -D -f -G -j -k -l -o -p -P -r -s -t -Z"
# Words in the name of a keychain that a build makes for signing, and then deletes.
THROW_AWAY = ("build", "temp", "tmp", "test", "sign", "fastlane", "ci.", "ci-", "-ci", "_ci")
SECRET_TYPES = ("identities", "privKeys", "allKeys", "all")


def security(run: Run) -> None:
    before = Options(run.args, "-p", in_order=True)
    if before.has("-i"):  # It reads its commands from its input.
        run.start_shell("".join(f"security {line}\n" for line in run.stdin.rest().splitlines()))
    verb, *args = before.operands or [""]
    options = Options(args, VALUED)
    if verb == "delete-keychain":
        run.files("delete", _paths(run, options.operands))
    elif verb.startswith("delete-") or verb == "set-keychain-password":
        run.files("write", _paths(run, options.operands), how="change")
    elif verb == "export" and "".join(options.values("-t")[-1:] or ["all"]) in SECRET_TYPES:
        run.files("read", _paths(run, options.values("-k")))


def _paths(run: Run, names: list[str]) -> list[str]:
    """The files of these keychains, or of the default one, but for those that a build has made."""
    folder = f"{run.scope.get('HOME')}/Library/Keychains"
    return [
        os.path.join(folder, name.removesuffix("-db") + "-db" * ("/" not in name))
        for name in names or ["login.keychain"]
        if "keychain" in name.lower() or name.isalpha()
        if not any(word in os.path.basename(name).lower() for word in THROW_AWAY)
    ]


PROGRAMS: Table = {"security": security}
