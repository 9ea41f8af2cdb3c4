"""Give the model a text that an admin wrote."""

from collector.tasks.job import Job


def run(job: Job) -> None:
    job.tell_model(job.rule["context"])
    job.report("done", f"{job.agent.MODEL_NAME} was told: {job.rule['title']}")
