"""Which repositories a program works in. `docs/effects.md` gives the rules."""

from collector.effects.disk.locator import Locator
from collector.effects.disk.repository import Repository
from collector.effects.run import Run
from collector.effects.text.options import Options

# Homebrew and pyenv are Git repositories, but those who run their programs do not work in them.
INSTALLED = ("/usr/", "/bin/", "/opt/", "/nix/", "/home/linuxbrew/")
# The options with which a program does its work in another folder.
FOLDER_OPTIONS = {
    **dict.fromkeys(("make", "gmake", "poetry", "uv"), "-C --directory"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "pulumi"), "-C --prefix --dir --cwd"),
    **dict.fromkeys(("vercel", "wrangler", "turbo"), "--cwd"),
    **dict.fromkeys(("just", "task"), "-d --working-directory --dir"),
    **dict.fromkeys(("gradle", "gradlew"), "-p --project-dir"),
    **dict.fromkeys(("terraform", "tofu"), "--chdir"),
}
# Git's subcommands that name another repository, or decide where a later push goes.
GIT_ELSEWHERE = ("push", "subtree", "clone", "worktree", "remote", "config")


def touched_by(run: Run, locator: Locator, script: str) -> list[Repository]:
    """The repositories that a program works in, and that of its script if it is started as one."""
    worked_in = _worked_in(run, locator)
    is_installed = not script or script.startswith(INSTALLED) or "/." in script
    return worked_in if is_installed else worked_in + run.repositories_of([script])


def _worked_in(run: Run, locator: Locator) -> list[Repository]:
    first = "".join(run.args[:1])
    if run.program == "git" and (
        first in GIT_ELSEWHERE or first.startswith("-") or run.scope.is_set("GIT_DIR")
    ):
        from collector.effects.programs.git_remotes import touched_by_git

        return touched_by_git(run, locator)
    if run.program in ("gh", "glab"):
        from collector.effects.programs.forges import touched_by_forge

        return touched_by_forge(run)
    if names := FOLDER_OPTIONS.get(run.program):
        args = [f"-{word}" if word.startswith("-chdir") else word for word in run.args]
        for name, folder in Options(args, names).given:
            if name in names.split():
                run.move_to(folder)
    return run.current_repositories()
