"""The repositories that Git is pointed at, beyond the folder that it runs in."""

from __future__ import annotations

import os

from collector.effects.disk.paths import holds
from collector.effects.disk.remotes import (
    all_settings,
    default_remote,
    is_local,
    name_from,
    push_urls,
)
from collector.effects.disk.repository import (
    UNDETERMINED,
    common_folder,
    git_folder,
    names_at,
    top_of,
)
from collector.effects.programs.git import CLONE_VALUES, GLOBAL_VALUES, PUSH_VALUES, branches_of
from collector.effects.text.marks import MARKS, has, shown
from collector.effects.text.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.disk.locator import Locator
    from collector.effects.disk.remotes import Settings
    from collector.effects.disk.repository import Repository
    from collector.effects.run import Run


def touched_by_git(run: Run, locator: Locator) -> list[Repository]:
    """A push touches the repository that it is made from, and each that it goes to."""
    options = Options(run.args, GLOBAL_VALUES, in_order=True)
    for folder in options.values("-C"):
        run.move_to(folder)
    named = options.values("--git-dir")[-1:] or run.scope.if_set("GIT_DIR")
    git = _git_folder(run, locator, named)
    own = _own_repository(run, locator, git, is_named=bool(named))
    changed = locator.settings.setdefault(own[0], [])
    words = list(map(shown, options.operands))
    match words:
        case ["push", *args] | ["subtree", "push", *args]:
            given = [_setting(*shown(each).partition("=")[::2]) for each in options.values("-c")]
            pushing = Options(args, f"{PUSH_VALUES} -P --prefix")
            return [*own, *_destinations(run, locator, git, changed + given, pushing)]
        case ["clone", *args] if len(named := Options(args, CLONE_VALUES).operands) in (1, 2):
            _note_clone(run, locator, *named)
        case ["worktree", "add", *args] if named := Options(args, "-b -B --reason").operands:
            _note_work_tree(locator, run.probe.resolve(run.path(named[0])), own[0], git)
        case ["remote" | "config", *_]:
            changed += _changed_settings(Options(words, "-t -m -f --file").operands)
    return own


def _note_clone(run: Run, locator: Locator, url: str, target: str = "") -> None:
    name = url.rstrip("/").rpartition("/")[2].removesuffix(".git")
    folder = run.probe.resolve(run.path(target or name))
    url = shown(run.path(url)) if is_local(url) and "…" not in url else url
    clone = locator.with_source((name_from("", url), os.path.basename(folder)))
    locator.settings[clone] = [("remote.origin.url", url)]
    _note_work_tree(locator, folder, clone, "")


def _note_work_tree(locator: Locator, folder: str, repository: Repository, git: str) -> None:
    """Git refuses a folder that is not empty, unless an earlier step has removed that."""
    if not locator.probe.names(folder):
        locator.made[folder] = repository, git
    elif names_at(locator.probe, folder)[0] != repository[0]:
        locator.made[folder] = UNDETERMINED, ""


def _git_folder(run: Run, locator: Locator, named: list[str]) -> str:
    """The Git folder that is used, or the empty string if that is not known."""
    path = run.path(named[0]) if named else run.scope.folder
    if has(path, MARKS):
        return ""
    path = run.probe.resolve(path)
    for tree, (_, git) in locator.made.items():
        if holds(tree, path):
            return git
    if run.probe.exists(f"{path}/HEAD") and run.probe.exists(f"{path}/objects"):
        return path  # It is a bare repository, or the inside of a `.git`.
    if named and not path.endswith("/.git"):
        return path
    top = top_of(run.probe, path)
    return top and git_folder(run.probe, top)


def _own_repository(run: Run, locator: Locator, git: str, *, is_named: bool) -> list[Repository]:
    folder = shown(run.scope.folder)
    if run.probe is not locator.probe:
        return locator.around(run)
    if is_named and not git:
        return [locator.session, UNDETERMINED]
    if git and (is_named or not locator.holding(run.probe.resolve(folder))):
        return [names_at(run.probe, git.removesuffix(".git").rstrip("/"), git)]
    found = locator.working_in(folder)
    return found if UNDETERMINED in found else found[:1]


def _destinations(
    run: Run, locator: Locator, git: str, changed: Settings, options: Options
) -> list[Repository]:
    settings = all_settings(run.probe, git and common_folder(run.probe, git))
    replaced = {key for key, _ in changed}
    settings = [setting for setting in settings if setting[0] not in replaced] + changed
    named = options.operands[:1] or options.values("--repo")[-1:]
    remote = named[0] if named else default_remote(settings, shown(branches_of(run)[-1]))
    found = [_repository_at(run, url) for url in push_urls(settings, remote)]
    is_recursive = {"on-demand", "only"} & {*options.values("--recurse-submodules")}
    is_unknown_remote = not found and any(key.endswith(".url") for key, _ in settings)
    is_unknown = is_unknown_remote or is_recursive or not _is_folder_known(run, locator)
    return [*found, UNDETERMINED] if is_unknown else found


def _is_folder_known(run: Run, locator: Locator) -> bool:
    """One that is not there yet may be a copy of any repository by the time that Git runs."""
    real = run.probe.resolve(run.scope.folder)
    return run.probe.is_folder(real) or any(holds(tree, real) for tree in locator.made)


def _repository_at(run: Run, url: str) -> Repository:
    name = name_from(shown(run.scope.folder), url)
    path = run.probe.resolve(run.path(url.removeprefix("file://")))
    is_work_tree = (is_local(url) or url.startswith("file://")) and run.probe.exists(f"{path}/.git")
    return names_at(run.probe, path) if is_work_tree else (name,)


def _changed_settings(words: list[str]) -> Settings:
    match words:
        case ["remote", "add" | "set-url", name, url, *_]:
            return [(f"remote.{name}.url", url)]
        case ["config", key, value] | ["config", "set", key, value]:
            return [_setting(key, value)]
    return []


def _setting(key: str, value: str) -> tuple[str, str]:
    """Git ignores the letter case of a key, except in its middle part."""
    section, dot, rest = key.partition(".")
    middle, second_dot, name = rest.rpartition(".")
    return section.lower() + dot + middle + second_dot + name.lower(), value
