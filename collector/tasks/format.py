"""Format the file that was just edited, with the project's own formatter."""

from pathlib import Path

from collector.tasks.job import Job, Skipped
from collector.tasks.project_tools import FORMATTERS, Command, choose


def run(job: Job) -> None:
    for path in job.edited_files():
        if tool := choose(job, path, FORMATTERS):
            _format(job, tool, Path(path))


def _format(job: Job, tool: Command, file: Path) -> None:
    name, before = job.name_of(str(file)), file.read_bytes()
    done = tool.run(job.rule["task"]["timeout"], before if tool.is_filter else b"")
    if done.status:
        raise Skipped(f"{tool.name} could not format {name} (status {done.status})")
    # Something else may have changed the file while the filter ran.
    if tool.is_filter and done.output not in (b"", before) and file.read_bytes() == before:
        file.write_bytes(done.output)
    if file.read_bytes() != before:
        job.tell_model(f"Hookwatch formatted {name} with {tool.name}. Read it before editing it.")
        job.report("done", f"Formatted with {tool.name}")
