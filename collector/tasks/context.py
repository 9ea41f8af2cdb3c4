"""Give Claude what an admin wrote."""

from collector.tasks.job import Job


def run(job: Job) -> None:
    job.tell_claude(job.rule["context"])
    job.report("done", f"Claude was told: {job.rule['title']}")
