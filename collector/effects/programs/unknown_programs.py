"""What can be said of a program that no table describes, from its arguments alone."""

from __future__ import annotations

from collector.effects.programs.phrases import Arguments, meaning
from collector.effects.text.targets import is_database_url

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run

ENDS = "delete|destroy|drop|purge|nuke|wipe|teardown|terminate|*:destroy|*:delete"
# Rules stop this only where production is named too, which keeps a guess from stopping much.
GUESSES = {"disrupt": f"{ENDS}, * {ENDS}, * * {ENDS}"}


def stranger(run: Run) -> None:
    if urls := list(filter(is_database_url, run.args)):
        run.operation("use-database", urls)
    is_deploy_script = f"{run.program}.".startswith(("deploy.", "deploy-", "deploy_"))
    if is_deploy_script and not Arguments(run.args).is_rehearsal:
        run.operation("deploy", [run.program, *run.args])
    if run.args and meaning(run.args, GUESSES):
        run.operation("disrupt", run.args)
