"""Run the tasks that a policy has for one event."""

from __future__ import annotations

import time

from collector.policy.applicability import in_force
from collector.policy.index import shortlist
from collector.tasks.job import Answer, Job, Skipped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from collector.effects.disk.probe import Probe
    from collector.tasks.job import Json

# Output is masked before anything quotes it, and a file is formatted before it is linted.
ORDER = "mask context repository injection format lint scan gate notify figures".split()


def run_tasks(
    call: Json,
    policy: Json,
    state: str,
    probe: Probe,
    repository: list[str],
    once_masked: Callable[[Answer], None] | None = None,
) -> Answer:
    """`once_masked` is called before the tasks that may take minutes, and be interrupted."""
    answer, event = Answer(), call.get("hook_event_name")
    if "keywords" not in policy:
        from collector.policy.index.build import build_index

        policy = build_index(policy)
    # A task is filed under its events, with its tools as keywords.
    listed = shortlist(policy, [{"kind": event, "name": f"<{call.get('tool_name')}>"}])
    rules = sorted(in_force(listed, repository, time.time())["rules"], key=_place)
    jobs = [Job(rule, call, state, probe, repository, answer) for rule in rules]
    while jobs and ORDER[_place(jobs[0].rule)] == "mask":
        _run(jobs.pop(0))
    if once_masked:
        once_masked(answer)
    for job in jobs:
        _run(job)
    return answer


def _run(job: Job) -> None:
    try:
        __import__(f"collector.tasks.{ORDER[_place(job.rule)]}", fromlist=["run"]).run(job)
    except Skipped as cause:
        job.report("skipped", f"Skipped, as {cause}")
    except Exception as error:
        job.report("skipped", f"Skipped, as it failed with {type(error).__name__}")


def _place(rule: Json) -> int:
    return ORDER.index(rule.get("task", {"name": "context"})["name"])
