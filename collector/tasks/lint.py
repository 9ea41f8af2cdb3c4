"""Lint the file that was just edited, and hand the findings to the model."""

from collector.tasks.job import Job, Skipped
from collector.tasks.mask import without_secrets
from collector.tasks.project_tools import LINTERS, Command, choose

LONGEST_FINDINGS = 4000
FAILURE_STATUSES = {"ruff": 2, "eslint": 2}  # These mean that it could not run.


def run(job: Job) -> None:
    for path in job.edited_files():
        if tool := choose(job, path, LINTERS):
            _lint(job, tool, job.name_of(path))


def _lint(job: Job, tool: Command, name: str) -> None:
    done = tool.run(job.rule["task"]["timeout"])
    if not done.status:
        return
    if done.status in (FAILURE_STATUSES.get(tool.name), 126, 127) or not done.text.strip():
        raise Skipped(f"{tool.name} could not check {name} (status {done.status})")
    findings = without_secrets(job, done.text.strip()[: 2 * LONGEST_FINDINGS])[:LONGEST_FINDINGS]
    job.tell_model(f"{tool.name} found this in {name}. Mend what your edit caused.\n{findings}")
    job.report("done", f"{job.agent.MODEL_NAME} was given {tool.name}'s findings")
