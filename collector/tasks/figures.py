"""Report that a session has ended. The server has all of its calls, and counts its totals."""

from collector.tasks.job import Job


def run(job: Job) -> None:
    job.report("done", "The session ended")
