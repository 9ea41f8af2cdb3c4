"""Run the tasks that a policy has for one event."""

from __future__ import annotations

import time

from collector.policy.index import shortlist
from collector.policy.scope import in_force
from collector.workflow.job import Answer, Job, Skipped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.probe import Probe
    from collector.workflow.job import Json

# A file is formatted before it is linted, and output is masked before anything quotes it.
ORDER = "context repository mask injection format lint scan gate notify figures".split()


def run_tasks(call: Json, policy: Json, state: str, probe: Probe, repository: list[str]) -> Answer:
    answer, event = Answer(), call.get("hook_event_name")
    if "keywords" not in policy:
        from collector.policy.keywords import build_index

        policy = build_index(policy)
    # A task is filed under its events, with its tools as keywords.
    listed = shortlist(policy, [{"kind": event, "name": f"<{call.get('tool_name')}>"}])
    for rule in sorted(in_force(listed, repository, time.time())["rules"], key=_place):
        job = Job(rule, call, state, probe, repository, answer)
        try:
            __import__(f"collector.workflow.{ORDER[_place(rule)]}", fromlist=["run"]).run(job)
        except Skipped as cause:
            job.report("skipped", f"Skipped, as {cause}")
        except Exception as error:
            job.report("skipped", f"Skipped, as it failed with {type(error).__name__}")
    return answer


def _place(rule: Json) -> int:
    return ORDER.index(rule.get("task", {"name": "context"})["name"])
