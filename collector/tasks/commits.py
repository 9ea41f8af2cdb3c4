"""Find the secrets that `git commit` would record, including what the same call stages first."""

import os
import time
from collections.abc import Iterator

from collector.effects.disk.probe import Probe
from collector.effects.disk.repository import top_of
from collector.model import Effect, SecretEffect, StageEffect
from collector.redaction.leaks import leak, live_secrets
from collector.tasks import git
from collector.tasks.job import LARGEST_FILE, Skipped
from collector.tasks.processes import MOST_OUTPUT

# In processor time. Running into the guard's own deadline would ask, while this limit only flags.
SECONDS = 1.2
DIFF = (*git.DIFF, "--unified=0", "--no-color", "--no-prefix")
NAMES = (*git.DIFF, "--name-only", "-z")


def leaks_in_commits(effects: list[Effect], probe: Probe) -> Iterator[SecretEffect]:
    stop_at = time.process_time() + SECONDS
    for folder in dict.fromkeys(each["folder"] for each in effects if each["kind"] == "commit"):
        try:
            top = git.top(probe, folder)
            stages = [
                e for e in effects if e["kind"] == "stage" and top_of(probe, e["folder"]) == top
            ]
            for name, text in _additions(top, stages, _newly_ignored(effects), probe):
                if time.process_time() > stop_at:
                    raise Skipped(f"reading it took more than {SECONDS} s")
                for *_, kind in live_secrets(text, name)[:1]:
                    if git.is_encrypted(top, name):
                        continue
                    yield {
                        **leak("commit", kind, name),
                        "path": f"{top}/{name}",
                        "homes": probe.homes,
                        "project": probe.project,
                    }
        except Skipped as cause:
            yield {"kind": "secret", "how": "unchecked", "source": f"Skipped, as {cause}"}


def _newly_ignored(effects: list[Effect]) -> list[str]:
    """What the same call adds to a .gitignore, as options for git."""
    written = (e for e in effects if e["kind"] == "content" and e["path"].endswith("/.gitignore"))
    return [f"--exclude={line}" for each in written for line in each["text"].splitlines() if line]


def _additions(
    top: str, stages: list[StageEffect], excluded: list[str], probe: Probe
) -> Iterator[tuple[str, str]]:
    """Each file's name, and the lines that the commit would add to it."""
    added = _added_lines(top, "--cached")
    new: list[str] = []
    for stage in stages:
        folder, paths = stage["folder"], stage["paths"]
        if stage["how"] == "undo":
            undone = git.listed(folder, *NAMES, "--cached", "--", *paths)
            added = {name: text for name, text in added.items() if name not in undone}
            continue
        if names := git.listed(folder, *NAMES, "--", *paths):
            # Staging replaces what was staged before, which may be what the agent has just mended.
            has_commits = git.run(top, "rev-parse", "--quiet", "--verify", "HEAD").output
            added = {name: text for name, text in added.items() if name not in names}
            if has_commits:
                added |= _added_lines(folder, "HEAD", "--", *paths)
            else:
                new += names
        if stage["how"] != "tracked":
            ignored = [] if stage["how"] == "force" else ["--exclude-standard", *excluded]
            new += git.listed(folder, "ls-files", "-z", "--full-name", "-o", *ignored, "--", *paths)
    yield from added.items()
    for name in dict.fromkeys(new):
        data = b"" if os.path.islink(f"{top}/{name}") else probe.read(f"{top}/{name}", LARGEST_FILE)
        yield name, "" if b"\0" in data else data.decode(errors="replace")


def _added_lines(folder: str, *arguments: str) -> dict[str, str]:
    diff = git.output_of(git.start(folder, *DIFF, *arguments))
    if len(diff) >= MOST_OUTPUT:
        raise Skipped(f"its diff is larger than {MOST_OUTPUT >> 20} MiB")
    added = {}
    for part in f"\n{diff.decode(errors='replace')}".split("\ndiff --git ")[1:]:
        header, _, hunks = part.partition("\n@@")
        name = header.rpartition("\n+++ ")[2].rstrip("\t").strip('"')
        added[name] = "\n".join(line[1:] for line in hunks.split("\n") if line.startswith("+"))
    return added
