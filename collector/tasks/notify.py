"""Tell a developer who has looked away that the agent is done, or is waiting for them."""

import os
import sys
import time

from collector.tasks.job import Job, Skipped
from collector.tasks.notes import Note

SECONDS = 2
# The words arrive as arguments, so nothing in them is ever read as AppleScript.
APPLESCRIPT = (
    *("-e", "on run argv"),
    *("-e", "display notification (item 2 of argv) with title (item 1 of argv)"),
    *("-e", "end run"),
)


def run(job: Job) -> None:
    note, model = Note.of_session(job.state, "notify", job.call), job.agent.MODEL_NAME
    if job.call["phase"] == "prompt":
        note.write({"started": time.time()})
        return
    turn, waiting_for = note.read(), job.call.get("waiting_for")
    if job.call["phase"] == "stop":
        seconds = round(time.time() - turn.get("started", time.time()))
        if job.results.refusal or "started" not in turn or seconds < job.rule["task"]["after"]:
            return
        note.write({"told": True})
        length = f"{round(seconds / 60)} min" if seconds > 90 else f"{seconds} s"
        _send(job, f"{model} has finished, after {length}")
    elif waiting_for == "answer" or (waiting_for == "prompt" and not turn.get("told")):
        _send(job, f"{model} is waiting for you")


def _send(job: Job, text: str) -> None:
    slack = text if job.rule["task"]["slack"] else ""  # The server has the webhook, and posts it.
    if job.rule["task"]["desktop"]:
        from collector.tasks.processes import Process, path_outside

        title = f"{job.agent.PRODUCT_NAME} in {os.path.basename(job.probe.project)}"
        try:
            command = desktop_command(sys.platform, title, text)
            tool = Process(command, "/", PATH=path_outside(job.probe.project))
            if status := tool.wait(SECONDS).status:
                raise Skipped(f"{tool.name} failed with status {status}")
        except Skipped as cause:
            job.report("skipped", f"{text}. Skipped the desktop, as {cause}", slack)
            return
    job.report("done", text, slack)


def desktop_command(system: str, title: str, text: str) -> list[str]:
    if system == "darwin":
        return ["osascript", *APPLESCRIPT, title, text]
    return ["notify-send", "--app-name=Hookwatch", "--", title, text]
