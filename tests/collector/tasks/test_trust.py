"""No hook runs a repository's own programs, unless an admin has named that repository."""

import os
import shutil

import pytest

from collector.tasks.trust import is_named
from tests.support.projects import canary, git, repository, said, script, write

NOT_NAMED = "skipped: Skipped, as the rule does not name this repository, with its owner"


@pytest.fixture
def ran(bench):
    """The file that the project's programs leave behind. `bench.program` is one of them."""
    bench.program = bench.home / "program"
    script(bench.program, f"touch {bench.home}/ran")
    write(bench.project, {"ruff.toml": "", "a.py": "x=1"})
    script(bench.project / ".venv/bin/ruff", str(bench.program))
    return bench.home / "ran"


@pytest.mark.parametrize("rule", ["format", "lint", "test-gate"])
@pytest.mark.parametrize(
    ("named", "origin", "runs"),
    [
        ("acme/shop", "https://ada@example.org/Acme/Shop.git", True),
        ("example.org/acme/*", "git@example.org:acme/blog.git", True),
        ("*", None, True),
        ("shop", None, False),
        ("shop", "https://example.org/stranger/shop", False),
        ("acme/shop", "https://example.org/stranger/shop", False),
        ("acme/shop", "https://example.org/stranger/acme/shop", False),
        ("acme/shop", "/tmp/acme/shop", False),
        ("example.org/acme/*", "https://example.org/acme/../stranger/shop", False),
        ("example.org/acme/*", "https://other.example#@example.org/acme/shop", False),
        ("example.org/acme/shop", "https://other.example/example.org/acme/shop", False),
    ],
)
def test_only_the_origin_and_its_owner_name_a_repository(bench, ran, rule, named, origin, runs):
    git(bench.project, "remote", "rename", "origin", "upstream")
    if origin:
        git(bench.project, "remote", "add", "origin", origin)
    if rule == "test-gate":
        bench.use(rule, commands=[{"repository": named, "run": ".venv/bin/ruff"}])
    else:
        bench.use(rule, repositories=[named])

    bench.fire("UserPromptSubmit", prompt="Go")
    write(bench.project, {"a.py": "x = 2"})
    reports = said(bench.edited("a.py")) + said(bench.fire("Stop"))

    assert (ran.exists(), NOT_NAMED in reports) == (runs, not runs)


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["acme/*", "!acme/blog"], True), (["acme/*", "!shop"], False), (["!acme/blog"], False)],
)
def test_to_leave_one_repository_out_names_no_other(bench, names, expected):
    git(bench.project, "remote", "set-url", "origin", "git@example.org:acme/shop.git")
    assert is_named(str(bench.project), names) is expected


def test_the_first_releases_full_profile_names_none(bench, ran):
    answer = bench.use("format", repositories=[]).use("lint", repositories=[]).edited("a.py")

    assert (ran.exists(), said(answer)) == (False, [NOT_NAMED] * 2)


def test_a_clone_inside_a_named_repository_is_not_named(bench, ran):
    inner = repository(bench.project / "cloned", {"ruff.toml": "", "a.py": "x=1"})
    script(inner / ".venv/bin/ruff", str(bench.program))

    assert said(bench.use("format").edited("cloned/a.py")) == [NOT_NAMED]
    assert not ran.exists()


def configured(*keys):
    def plant(folder, program):
        write(folder, {".git/info/attributes": "* filter=a.b diff=a"})
        for key in keys:
            git(folder, "config", key, str(program))

    return plant


def in_a_hook(folder, program):
    script(folder / ".git/hooks/post-index-change", str(program))


def in_a_submodule(folder, program):
    inner = repository(folder / "inner", {"b.txt": "b"})
    git(folder, "add", "inner")
    git(folder, "commit", "--message", "Add")
    configured("filter.a.b.clean")(inner, program)
    write(inner, {"b.txt": "c"})


def in_a_partial_clone(folder, program):
    blob = git(folder, "rev-parse", "HEAD:README.md").strip()
    (folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
    git(folder, "config", "remote.origin.promisor", "true")
    git(folder, "config", "remote.origin.url", str(folder))
    git(folder, "config", "remote.origin.uploadpack", str(program))


def on_the_path(folder, program):
    for name in ("git", "gh", "notify-send", "osascript"):
        for place in (folder, folder / ".venv/bin"):
            script(place / name, str(program))
    os.environ["PATH"] = f".:{folder}/.venv/bin:{os.environ['PATH']}"  # `bench` restores it.


PLANTS = {
    "fsmonitor": configured("core.fsmonitor"),
    "clean filter": configured("filter.a.b.clean"),
    "process filter": configured("filter.a.b.process"),
    "diff drivers": configured("diff.a.textconv", "diff.a.command", "diff.external"),
    "hook": in_a_hook,
    "submodule": in_a_submodule,
    "partial clone": in_a_partial_clone,
    "PATH": on_the_path,
}


@pytest.mark.parametrize("plant", PLANTS)
def test_git_runs_nothing_that_the_repository_names(bench, ran, plant):
    for name in ("gh", "notify-send", "osascript"):
        script(bench.home / "bin" / name, "exit 1")
    PLANTS[plant](bench.project, bench.program)
    write(bench.project, {"README.md": "B shop.\n", "new.txt": canary()})
    os.utime(bench.project / ".gitignore", (1, 1))  # Git must read it to see that it is the same.
    for rule in ("repository-state", "secret-in-commit", "secret-in-write", "notify"):
        bench.use(rule)

    context = bench.fire("SessionStart").context
    bench.fire("Notification", notification_type="permission_prompt")
    written = bench.decide("Write", file_path="b.txt", content=canary())
    committed = bench.decide("Bash", command="git add -A && git commit -m x")

    assert not ran.exists()
    assert "M README.md" in context[0]
    is_readable = plant != "partial clone"
    assert written["verdict"] == "blocked"
    assert committed["verdict"] == ("blocked" if is_readable else "flagged")


def test_a_file_that_a_filter_encrypts_may_be_committed(bench):
    write(bench.project, {".gitattributes": "keys.txt filter=git-crypt", "keys.txt": canary()})
    commit = {"command": "git add -A && git commit -m x"}
    assert bench.use("secret-in-commit").decide("Bash", **commit)["verdict"] == "blocked"

    git(bench.project, "config", "filter.git-crypt.clean", "git-crypt clean")

    assert bench.decide("Bash", **commit)["verdict"] == "allowed"


def test_a_slow_git_does_not_soften_the_verdict_on_a_commit(bench):
    write(bench.project, {"a.txt": canary()})
    git(bench.project, "add", "a.txt")
    slow = f'case "$*" in *--cached*) sleep 1.3;; esac; exec {shutil.which("git")} "$@"'
    script(bench.home / "bin/git", slow)

    decision = bench.use("secret-in-commit").decide("Bash", command="git commit -m x")

    assert decision["verdict"] == "blocked"
