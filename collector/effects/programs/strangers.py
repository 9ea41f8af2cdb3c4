"""What can be said of a program that no table describes, from its arguments alone."""

from __future__ import annotations

from collector.effects.phrases import meaning
from collector.effects.targets import is_database_url

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run

ENDS = "delete|destroy|drop|purge|nuke|wipe|teardown|terminate|*:destroy|*:delete"
# Rules stop this only where production is named too, which keeps a guess from stopping much.
GUESSES = {"disrupt": f"{ENDS}, * {ENDS}, * * {ENDS}"}


def stranger(run: Run) -> None:
    if urls := list(filter(is_database_url, run.args)):
        run.operation("use-database", urls)
    if run.args and meaning(run.args, GUESSES):
        run.operation("disrupt", run.args)
