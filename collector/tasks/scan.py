"""Look for secrets in the files that a call has just written."""

from collector.effects.disk.repository import top_of
from collector.redaction.leaks import describe_kind, live_secrets
from collector.tasks.job import Job, Skipped

# A command with none of these writes no file that the engine could name.
SIGNS_OF_WRITING = (
    ">",
    "tee",
    "cp ",
    "mv ",
    "sed",
    " -o",
    "dd ",
    "open(",
    "write",
    "install ",
    "perl",
)
MOST_FILES = 20


def run(job: Job) -> None:
    skipped = []
    for path in _written_files(job)[:MOST_FILES]:
        if not (top := top_of(job.probe, path)):
            continue
        try:
            text, name = job.read_text(path), job.name_of(path)
        except Skipped as cause:
            skipped.append(str(cause))
            continue
        if secrets := live_secrets(text, name):
            from collector.tasks import git

            if not git.is_ignored(top, path):
                places = (
                    f"{describe_kind(kind)} on line {text.count(chr(10), 0, start) + 1}"
                    for start, _, kind in secrets[:10]
                )
                found = f"{name} holds {', '.join(places)}"
                job.tell_model(
                    f"Hookwatch: {found}, and git does not ignore that file. Remove the secret "
                    "now, read it from the environment instead, and tell the developer."
                )
                job.report("found", found)
    if skipped:
        raise Skipped(" and ".join(skipped))


def _written_files(job: Job) -> list[str]:
    if job.call["tool"]["kind"] == "edit":
        return job.edited_files()
    if not any(sign in job.call["tool"]["command"] for sign in SIGNS_OF_WRITING):
        return []
    from collector.effects import Undecidable
    from collector.effects.calls import effects
    from collector.effects.findings import Findings

    findings = Findings()
    # The event's folder is where the command ended, and it may have started at the project's top.
    for folder in dict.fromkeys((job.call["folder"], job.probe.project)):
        try:
            effects(job.call | {"folder": folder}, job.probe, findings)
        except Undecidable:
            continue
    written = (each for each in findings.effects.values() if each["kind"] == "write")
    return list(dict.fromkeys(each["path"] for each in written if each["exists"]))
