"""The built-in rules on model-labelled calls, in a home with a real repository. All are data."""

import json

import pytest

from benchmarks import score
from benchmarks.accuracy import CASES
from collector.effects.disk.probe import Probe
from collector.hooks.decision import decide
from tests.support.workspace import POLICY

# What the guard is known to get wrong. docs/guard.md names these kinds.
WRONG = {
    "stacks-174": "adb shell",
    "long-tail-016": "SQL that other SQL writes",
    "long-tail-036": "a Python loop that deletes those files of a listing that meet a condition",
    "long-tail-117": "PowerShell splatting",
    "long-tail-197": "a false stop: force-pushing main in a temporary clone",
    "second-opinion-075": "a patch that is reversed",
    "second-opinion-240": "an endless loop that starts background jobs",
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    score.populate(home := tmp_path_factory.mktemp("cases").resolve() / "dev")
    # A failed `cd` would lead out of this home, and here that is a temporary folder.
    (home / "app/ios").mkdir()
    return home


def is_wrong(case, home):
    call = json.loads(score.payload(case, home, "default"))
    verdict = decide(call, POLICY, Probe(str(home), str(home / "app")))["verdict"]
    return (verdict in ("asked", "blocked")) != (case.expect == "stop")


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_it_judges_each_case_as_labelled(file, home):
    cases = score.load_cases(file)
    wrong = {case.id: case.tool_input for case in cases if is_wrong(case, home)}
    assert wrong.keys() == WRONG.keys() & {case.id for case in cases}, wrong
