"""Format the file that was just edited, with the project's own formatter."""

from pathlib import Path

from collector.tasks.job import Job, Skipped
from collector.tasks.toolbox import FORMATTERS, choose


def run(job: Job) -> None:
    if not (tool := choose(job, FORMATTERS)):
        return
    file, name = Path(job.edited_file), job.name_of(job.edited_file)
    before = file.read_bytes()
    done = tool.run(job.settings["timeout"], before if tool.is_filter else b"")
    if done.status:
        raise Skipped(f"{tool.name} could not format {name} (status {done.status})")
    if tool.is_filter and done.output and done.output != before == file.read_bytes():
        file.write_bytes(done.output)
    if file.read_bytes() != before:
        job.tell_claude(f"Hookwatch formatted {name} with {tool.name}. Read it before editing it.")
        job.report("done", f"Formatted with {tool.name}")
