"""Lint the file that was just edited, and hand the findings to Claude."""

from collector.redaction.secrets import redact
from collector.tasks.job import Job, Skipped
from collector.tasks.mask import without_known_secrets
from collector.tasks.toolbox import LINTERS, choose

LONGEST = 4000
BROKEN = {"ruff": 2, "eslint": 2}  # The status with which each says that it could not run.


def run(job: Job) -> None:
    if not (tool := choose(job, LINTERS)):
        return
    done, name = tool.run(job.settings["timeout"]), job.name_of(job.edited_file)
    if not done.status:
        return
    if done.status in (BROKEN.get(tool.name), 126, 127) or not done.text.strip():
        raise Skipped(f"{tool.name} could not check {name} (status {done.status})")
    findings = redact(without_known_secrets(job, done.text.strip()[: 2 * LONGEST]))[:LONGEST]
    job.tell_claude(f"{tool.name} found this in {name}. Mend what your edit caused.\n{findings}")
    job.report("done", f"Claude was given {tool.name}'s findings")
