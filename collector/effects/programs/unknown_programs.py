"""Guesses the effects of a program that has no handler, from its arguments alone."""

from collector.effects.programs.phrases import Arguments, meaning
from collector.effects.run import Run
from collector.effects.text.targets import is_database_url

DELETE_VERBS = "delete|destroy|drop|purge|nuke|wipe|teardown|terminate|*:destroy|*:delete"
# Rules stop `disrupt` only where production is named too, so a wrong guess rarely stops a call.
GUESSES = {"disrupt": f"{DELETE_VERBS}, * {DELETE_VERBS}, * * {DELETE_VERBS}"}


def guess_effects(run: Run) -> None:
    if urls := list(filter(is_database_url, run.args)):
        run.operation("use-database", urls)
    is_deploy_script = f"{run.program}.".startswith(("deploy.", "deploy-", "deploy_"))
    if is_deploy_script and not Arguments(run.args).is_dry_run:
        run.operation("deploy", [run.program, *run.args])
    if run.args and meaning(run.args, GUESSES):
        run.operation("disrupt", run.args)
