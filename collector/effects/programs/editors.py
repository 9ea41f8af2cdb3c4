"""Programs that change a file in place."""

from __future__ import annotations

from collector.effects.programs.phrases import meaning
from collector.effects.text.marks import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

# The phrases with which each does so. Whichever argument names a file is the one.
EDITS = {
    **dict.fromkeys(("sd", "dos2unix", "unix2dos", "patch", "crudini"), "* !--get"),
    "dasel": "put|delete",
    "dotenv": "set|unset",
    "dotenvx": "set|encrypt|decrypt",
    "json": "-i|--in-place",
    "plutil": "-replace|-insert|-remove|-create, -convert !-o",
    "vercel": "env pull",
}


def edit(run: Run) -> None:
    if meaning(run.args, {"edits": EDITS[run.program]}):
        for path in run.args:
            if run.probe.exists(run.path(path)) and not run.probe.is_folder(run.path(path)):
                run.write(path, UNKNOWN, "change")


PROGRAMS: Table = dict.fromkeys(EDITS, edit)
