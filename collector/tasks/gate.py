"""Run the tests when a turn that changed files ends, and send Claude back if they got worse.

The client's own limit on refused stops starts again after any tool call, so we keep the count.
"""

import os
import tempfile
import time
from pathlib import Path
from typing import Any

from collector.effects.disk.repository import branch_of, other_work_trees, top_of
from collector.policy.applicability import is_in_repository
from collector.redaction.secrets import redact
from collector.tasks import git
from collector.tasks.job import Job, Skipped
from collector.tasks.mask import without_known_secrets
from collector.tasks.notes import Note
from collector.tasks.processes import Process, TooSlow
from collector.tasks.results import Counts, counts_in, counts_in_junit
from collector.tasks.trust import is_named

Json = dict[str, Any]

GIT_SECONDS = 5
READERS = ("Explore", "Plan")  # Subagents that cannot have made the changes.
SHOWN = 3000
NOT_RUN = (126, 127)


def run(job: Job) -> None:
    commands = [
        each
        for each in job.settings["commands"]
        if is_in_repository({"repositories": [each["repository"]]}, job.repository)
    ]
    if not commands:
        return
    if job.call.get("agent_id") and job.call.get("agent_type") in READERS:
        return
    note = Note.of_agent(job.state, "gate", job.call)
    turn = note.read()
    if job.event in ("UserPromptSubmit", "SubagentStart"):
        # A turn that was interrupted has had no Stop, so its changes are still to be tested.
        start = turn if turn and not turn.get("ended") else _start(job)
        note.write({"start": start["start"], "branch": start["branch"]})
    elif turn and not turn.get("is_over"):  # With no note no turn began, as after compaction.
        note.write(turn | {"ended": True})
        _judge(job, commands, note, turn)


def _start(job: Job) -> Json:
    try:
        top = _top(job)
        return {"start": git.fingerprint(top, GIT_SECONDS), "branch": branch_of(job.probe, top)}
    except Skipped:
        return {"start": "", "branch": ""}  # The end of the turn will say why, or run the tests.


def _top(job: Job) -> str:
    """The project's, or that of another of its work trees if Claude has moved there."""
    top, here = git.top(job.probe, job.probe.project), top_of(job.probe, job.call.get("cwd", ""))
    return here if here in other_work_trees(job.probe, top) else top


def _judge(job: Job, commands: list[Json], note: Note, turn: Json) -> None:
    top, held = _top(job), turn.get("held", 0)
    if git.fingerprint(top, GIT_SECONDS) == turn["start"]:
        return
    named = (each["run"] for each in commands if is_named(top, [each["repository"]]))
    if not (command := next(named, "")):
        raise Skipped("the rule does not name this repository, with its owner")
    history = Note(job.state, "tests", top, branch_of(job.probe, top))
    with history.locked():  # Subagents may end together.
        # A new branch is measured against the one that it was made from.
        last = history.read() or Note(job.state, "tests", top, turn["branch"]).read()
        last = last if last.get("command") == command else {"command": command}
        now = git.fingerprint(top, GIT_SECONDS)
        if last.get("hung") == (now, job.settings["timeout"]):
            raise Skipped("the test command has already run out of time on these files")
        if held or last.get("tested") != now:  # A cure may lie outside the files.
            try:
                last |= _test(job, command, top)
            except TooSlow:
                history.write(last | {"hung": (now, job.settings["timeout"])})
                raise
        fault, is_stuck = _fault(last), turn.get("tested") == now
        holds = bool(fault) and job.rule["action"] == "block"
        holds &= held < job.settings["attempts"] and not is_stuck
        # If the count cannot be kept, letting go is the only way to be sure of no loop.
        counted = {"held": held + 1, "tested": last["tested"], "ended": False}
        holds = holds and note.write(turn | counted)
        if not holds and not last["status"]:
            last["most"] = last["passed"]  # Fewer tests are now the measure.
        history.write(last)
    if holds:
        _hold(job, command, fault, last)
    elif not fault:
        job.report("done", f"Tests pass: {last['said']}")
    elif job.rule["action"] == "block":
        note.write(turn | {"is_over": True, "ended": True})
        why = "Claude changed nothing more" if is_stuck else f"it has sent Claude back {held} times"
        job.answer.shown.append(f"Hookwatch gave up on the tests, as {why}. {fault}.")
        job.report("found", f"Gave up, as {why}. {fault}")
    else:
        job.report("found", fault)


def _test(job: Job, command: str, top: str) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "junit.xml")
        # With CI set, jest and vitest do not stay to watch.
        tests = Process(["/bin/sh", "-c", command], top, CI="1", HOOKWATCH_JUNIT=str(report))
        tests.name = "the test command"
        done = tests.wait(job.settings["timeout"])
        counts = counts_in_junit(report.read_bytes()) if os.path.isfile(report) else None
    counts = counts or counts_in(done.text)
    if done.status in NOT_RUN and not counts:
        raise Skipped(f"the test command could not be run (status {done.status})")
    return {
        "at": time.time(),
        "tested": git.fingerprint(top, GIT_SECONDS),  # Afterwards, since tests may leave files.
        "status": done.status or int(bool(counts and counts.failed)),
        "passed": counts.passed if counts else None,
        "said": _in_words(counts, done.status),
        "output": redact(without_known_secrets(job, done.text[-2 * SHOWN :]))[-SHOWN:],
    }


def _in_words(counts: Counts | None, status: int) -> str:
    if counts and (counts.failed or not status):
        return f"{counts.passed} passed" + f", {counts.failed} failed" * bool(counts.failed)
    return f"the command exited with {status}"


def _fault(last: Json) -> str:
    if last["status"]:
        return f"Tests fail: {last['said']}"
    if None not in (last["passed"], last.get("most")) and last["passed"] < last["most"]:
        return f"Fewer tests pass than before: {last['passed']}, down from {last['most']}"
    return ""


def _hold(job: Job, command: str, fault: str, last: Json) -> None:
    cure = "Mend the cause, not the tests" if last["status"] else "Bring the others back"
    job.answer.refusal = (
        f"Hookwatch ran `{command}`. {fault}. {cure}. If that is not yours to do, or the developer "
        f"asked for this, say so and end your turn without changing anything.\n\n{last['output']}"
    )
    job.report("held", f"Sent Claude back. {fault}")
