import subprocess

import pytest

from collector import agents
from collector.effects import Undecidable
from collector.effects.calls import effects
from collector.effects.disk.probe import Probe


def zones(found):
    return {effect["zone"] for effect in found if effect["kind"] == "delete"}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("build", {"project"}),
        ("build/*", {"project"}),
        ("build/$X", {"project"}),
        ("'*'", {"project"}),
        (".", {"project-root"}),
        ("../app/", {"project-root"}),
        ("*", {"project", "project-root"}),
        ("~", {"home"}),
        ("~/$X", {"home"}),
        ("build/../../other", {"home"}),
        ("documents", {"project"}),
        ("documents/", {"home"}),
        ("documents/../Documents", {"home"}),
        ("~/..", {"outside"}),
        ("/", {"outside"}),
        ("/tmp", {"outside"}),
        ("/tmp/nothing-*", {"temp"}),
        ("${TMPDIR}scratch", {"temp"}),
        ("/tmp/../etc", {"outside"}),
        ("/tmp/scratch-$X", {"temp"}),
        ("$X", {"unknown"}),
        ("./$X", {"unknown"}),
        ("$X/build", {"unknown"}),
        ("build/$X/..", {"unknown"}),
    ],
)
def test_it_places_a_path_by_where_it_really_leads(workspace, target, expected):
    assert zones(workspace.effects(f"rm -r {target}")) == expected


@pytest.mark.parametrize(
    ("target", "zone"),
    [("other/build", "project"), ("other", "project-root"), ("Documents", "home")],
)
def test_started_in_the_home_folder_only_a_repository_is_a_project(workspace, target, zone):
    call, _ = workspace.call(f"rm -r ~/{target}")
    assert zones(effects(agents.read(call), Probe(str(workspace.home), str(workspace.home)))) == {
        zone
    }


def test_a_pattern_names_every_file_that_the_shell_would_find(workspace):
    *_, read = workspace.effects("cat .e*")
    assert [read["path"], *read["also"]] == [
        f"{workspace.project}/.env",
        f"{workspace.project}/.env.example",
    ]


@pytest.mark.parametrize(
    ("start", "target", "expected"),
    [
        ("app", "fix/dist", {"project"}),
        ("app", "fix", {"project-root"}),
        ("app", "other/build", {"home"}),
        ("fix", "app/build", {"project"}),
        ("app/api", "app/src", {"home"}),
    ],
)
def test_other_work_trees_count_as_the_project(workspace, start, target, expected):
    workspace.write("app/.git/worktrees/fix/gitdir", f"{workspace.home}/fix/.git\n")
    workspace.write("fix/.git", "gitdir: ../app/.git/worktrees/fix\n")
    call, _ = workspace.call(f"rm -r ~/{target}")
    assert (
        zones(effects(agents.read(call), Probe(str(workspace.home), str(workspace.home / start))))
        == expected
    )


def test_many_arguments_share_their_effects_and_none_is_lost(workspace):
    command = "cat " + " ".join(f"file-{number}" for number in range(100)) + " .env"
    assert [effect["kind"] for effect in workspace.effects(command)[3:]] == ["read", "read"]
    assert workspace.decide(command)["verdict"] == "blocked"


def test_it_finds_the_branch_of_a_linked_work_tree(workspace):
    workspace.write("app/.git/worktrees/fix/HEAD", "ref: refs/heads/release/2\n")
    workspace.write("fix/.git", "gitdir: ../app/.git/worktrees/fix\n")
    assert workspace.effects("git -C ../fix push")[-1]["branch"] == "release/2"


def test_another_letter_case_is_the_project_only_where_the_disk_says_so(small_disk):
    """A folder that is mounted again under another case stands in for such a file system."""
    project, shouted = small_disk / "app", small_disk / "APP"
    for folder in (project, shouted):
        folder.mkdir()
    call = {"tool_name": "Bash", "tool_input": {"command": "rm -r ../APP/src ../APP"}}
    assert zones(effects(agents.read(call), Probe(str(small_disk), str(project)))) == {"home"}
    subprocess.run(["mount", "--bind", project, shouted], check=True)
    found = effects(agents.read(call), Probe(str(small_disk), str(project)))
    assert zones(found) == {"project", "project-root"}


def test_it_does_not_follow_a_glob_over_a_whole_disk(tmp_path):
    for name in "abcdefghijklmnopqrstuvwxyz":
        (tmp_path / name).symlink_to(".")
    call = {"tool_name": "Bash", "tool_input": {"command": "cat */*/*/*/*"}}
    with pytest.raises(Undecidable, match="more than 20,000 files"):
        effects(agents.read(call), Probe(str(tmp_path), str(tmp_path)))
