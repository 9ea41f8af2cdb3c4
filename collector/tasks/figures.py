"""Mark a session's end. The server has all of its calls, so it does the counting."""

from collector.tasks.job import Job


def run(job: Job) -> None:
    job.report("done", "The session ended")
