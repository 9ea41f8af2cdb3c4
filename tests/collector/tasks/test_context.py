import json
import shutil

import pytest

from collector.tasks.notify import desktop_command
from tests.support.projects import said, script, write


def test_it_lists_the_branch_the_changes_and_the_pull_requests(bench):
    listed = json.dumps([{"number": 7, "title": "Add\nteas", "headRefName": "teas"}])
    script(bench.home / "bin/gh", f"printf %s '{listed}'")
    write(bench.project, {"README.md": "Changed.", **{f"new-{n:02}": "" for n in range(20)}})

    lines = bench.use("repository-state").fire("SessionStart").context[0].splitlines()

    assert lines[1:4] == ["Branch: topic", "Uncommitted changes: 21", "   M README.md"]
    assert lines[-3:-1] == ["  and 6 more", "Open pull requests:"]
    assert lines[-1].startswith("  #7 Add")


@pytest.mark.parametrize(
    ("gh", "cause"), [("sleep 60", "gh took more than 1.5 s"), ("exit 4", "gh could not list")]
)
def test_a_source_that_hangs_or_fails_is_left_out(bench, gh, cause):
    script(bench.home / "bin/gh", gh)

    answer = bench.use("repository-state").fire("SessionStart")

    assert answer.context[0].endswith("Uncommitted changes: none")
    assert cause in said(answer)[0]


def test_a_folder_that_is_no_repository_still_gets_the_teams_rules(bench):
    shutil.rmtree(bench.project / ".git")

    answer = (
        bench.use("repository-state").use("team-rules", context="Be brief.").fire("SessionStart")
    )

    assert answer.context == ["Be brief."]
    assert said(answer)[1] == "skipped: Skipped, as shop is not a git repository"


def test_only_a_long_turn_is_announced_and_only_once(bench, monkeypatch):
    script(bench.home / "bin/notify-send", "true")
    script(bench.home / "bin/osascript", "true")
    bench.use("notify")
    for seconds, expected in ((59, []), (300, ["done: Claude has finished, after 5 min"])):
        monkeypatch.setattr("time.time", lambda: 1000.0)
        bench.fire("UserPromptSubmit", prompt="Go")
        monkeypatch.setattr("time.time", lambda now=1000.0 + seconds: now)
        assert said(bench.fire("Stop")) == expected

    assert said(bench.fire("Notification", notification_type="idle_prompt")) == []


def test_slack_is_told_even_where_there_is_no_desktop(bench):
    script(bench.home / "bin/notify-send", "exit 1")
    script(bench.home / "bin/osascript", "exit 1")

    answer = bench.use("notify", slack=True).fire(
        "Notification", notification_type="permission_prompt"
    )

    assert [(r["result"], r["slack"]) for r in answer.reports] == [
        ("skipped", "Claude is waiting for you")
    ]


@pytest.mark.parametrize("system", ["darwin", "linux"])
def test_a_notifications_words_are_only_ever_arguments(system):
    *program, title, text = desktop_command(system, 'A "shop"', "Done")

    assert (title, text) == ('A "shop"', "Done")
    assert "shop" not in str(program)
