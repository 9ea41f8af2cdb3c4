import shutil

import pytest

from tests.support.projects import PYTEST, git, said, write
from tests.support.server import is_alive
from tests.support.waiting import until


def gate(bench, command, repository="acme/shop", **settings):
    bench.use("test-gate", commands=[{"repository": repository, "run": command}], **settings)
    bench.fire("UserPromptSubmit", prompt="Go")


def stop_after(bench, **files):
    write(bench.project, files)
    return bench.fire("Stop")


def test_it_runs_nothing_when_the_turn_changed_nothing(bench):
    write(bench.project, {"changed-before": ""})
    gate(bench, "touch ../ran")

    assert said(stop_after(bench, **{".env": "ignored"})) == []
    assert not (bench.home / "ran").exists()


def test_a_change_that_was_committed_still_counts(bench):
    gate(bench, "false")
    write(bench.project, {"README.md": "Changed."})
    git(bench.project, "commit", "-am", "Change")

    assert "Tests fail: the command exited with 1" in bench.fire("Stop").refusal


def test_it_leaves_other_repositories_alone(bench):
    bench.use("test-gate", commands=[{"repository": "acme/other", "run": "false"}])
    bench.fire("UserPromptSubmit", prompt="Go")

    assert said(stop_after(bench, a="")) == []


def test_claude_gets_the_failure_and_the_feed_gets_only_the_counts(bench):
    gate(bench, PYTEST)

    answer = stop_after(bench, **{"test_a.py": "def test_price():\n    assert 'tea' == 'coffee'\n"})

    assert "coffee" in answer.refusal
    assert said(answer) == ["held: Sent Claude back. Tests fail: 0 passed, 1 failed"]


def test_it_gives_up_after_its_count_and_starts_afresh_with_the_next_prompt(bench):
    gate(bench, "false", attempts=3)

    held = [bool(stop_after(bench, a="x" * size).refusal) for size in range(6)]
    bench.fire("UserPromptSubmit", prompt="Again")

    assert held == [True] * 3 + [False] * 3
    assert stop_after(bench, b="").refusal


def test_it_gives_up_at_once_if_claude_changes_nothing_more(bench):
    gate(bench, "false")
    stop_after(bench, a="")

    assert said(bench.fire("Stop"))[0].startswith("found: Gave up, as Claude changed nothing more")


def test_a_cure_in_an_ignored_file_is_seen(bench):
    gate(bench, "test -e .env")
    stop_after(bench, a="")

    assert said(stop_after(bench, **{".env": ""}))[0].startswith("done: Tests pass")


def test_the_changes_of_an_interrupted_turn_are_tested_with_the_next(bench):
    gate(bench, "false", action="flag")
    write(bench.project, {"a": ""})

    for is_tested in (True, False):
        bench.fire("UserPromptSubmit", prompt="Go on")
        assert bool(bench.fire("Stop").reports) == is_tested


def test_a_new_branch_is_measured_against_the_one_before(bench):
    gate(bench, 'echo "$(cat count) passed in 0.1s"')
    stop_after(bench, count="5")
    bench.fire("UserPromptSubmit", prompt="Mend it")
    git(bench.project, "switch", "-c", "fix")

    assert "1, down from 5" in stop_after(bench, count="1").refusal


def test_it_follows_claude_into_a_work_tree(bench):
    gate(bench, "test ! -e broken")
    git(bench.project, "worktree", "add", "../beside")
    write(bench.home, {"beside/broken": ""})

    assert bench.fire("Stop", cwd=str(bench.home / "beside")).refusal


@pytest.mark.parametrize(("kind", "is_held"), [("Explore", False), ("general-purpose", True)])
def test_a_subagent_that_only_reads_is_not_held(bench, kind, is_held):
    gate(bench, "false")
    bench.fire("SubagentStart", agent_id="a", agent_type=kind)
    write(bench.project, {"a": ""})

    assert bool(bench.fire("SubagentStop", agent_id="a", agent_type=kind).refusal) == is_held


def test_it_never_holds_a_turn_that_it_cannot_count(bench, monkeypatch):
    gate(bench, "false")
    monkeypatch.setattr("collector.tasks.notes.Note.write", lambda *_: False)

    assert not stop_after(bench, a="").refusal


def test_junit_xml_outranks_the_output_and_the_status(bench):
    gate(bench, 'cp report.xml "$HOOKWATCH_JUNIT"; echo "9 passed in 0.1s"')
    cases = '<testcase name="a"/><testcase name="b"><failure/></testcase>'

    answer = stop_after(bench, **{"report.xml": f"<testsuite>{cases}</testsuite>"})

    assert "1 passed, 1 failed" in answer.refusal


def test_fewer_tests_are_questioned_once_and_are_then_the_measure(bench):
    gate(bench, 'echo "$(cat count) passed in 0.1s"')
    assert said(stop_after(bench, count="12")) == ["done: Tests pass: 12 passed"]

    bench.fire("UserPromptSubmit", prompt="Drop the old feature")
    assert "Fewer tests pass than before: 9, down from 12" in stop_after(bench, count="9").refusal
    assert not bench.fire("Stop").refusal

    bench.fire("UserPromptSubmit", prompt="Go on")
    assert said(stop_after(bench, other="")) == ["done: Tests pass: 9 passed"]


def test_it_can_only_flag(bench):
    gate(bench, "false", action="flag")

    answer = stop_after(bench, a="")

    assert (answer.refusal, said(answer)) == ("", ["found: Tests fail: the command exited with 1"])


def test_a_command_that_times_out_is_ended_with_its_children(bench):
    gate(bench, "sleep 60 & echo $! > ../pid; wait", timeout=1)

    answer = stop_after(bench, a="")

    assert not answer.refusal
    assert said(answer) == ["skipped: Skipped, as the test command took more than 1 s"]
    assert "already run out of time" in said(bench.fire("Stop"))[0]
    until(lambda: not is_alive(int((bench.home / "pid").read_text())), seconds=20)


@pytest.mark.parametrize(
    ("has_git", "cause"),
    [(False, "shop is not a git repository"), (True, "the test command could not be run")],
)
def test_what_cannot_be_tested_is_let_go_with_the_cause(bench, has_git, cause):
    if not has_git:
        shutil.rmtree(bench.project / ".git")
    gate(bench, "no-such-runner", repository="*")

    answer = stop_after(bench, a="")

    assert not answer.refusal
    assert cause in said(answer)[0]
