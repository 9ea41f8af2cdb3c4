import json
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from django.db import models
from django.urls import reverse

from dashboard.proofs.header import Header

MENTION, CHANGE = "@", "Change to "
# The tools whose summary ends in a path.
_BEFORE_PATH = {
    **dict.fromkeys(("Read", "Write", "Edit", "NotebookEdit"), ""),
    "Prompt": MENTION,
    "Settings": CHANGE,
}


class Head(models.Model):
    """The one row that every writer locks."""

    origin = models.CharField(max_length=64)
    size = models.BigIntegerField(default=0)
    at = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.origin} at size {self.size}"


class Entry(models.Model):
    """One record. `header` and `body` are the hashed bytes; the other columns are copies."""

    seq = models.BigIntegerField(primary_key=True)
    at = models.BigIntegerField()
    kind = models.CharField(max_length=40)
    header = models.BinaryField()
    salt = models.BinaryField()
    body = models.BinaryField()

    class Meta:
        verbose_name_plural = "entries"

    def __str__(self) -> str:
        return f"{self.seq}: {self.kind}"

    @property
    def logged_at(self) -> datetime:
        return datetime.fromtimestamp(self.at / 1000, UTC)

    def read_header(self) -> Header:
        return Header.decode(bytes(self.header))

    def read_body(self) -> dict[str, Any]:
        body: dict[str, Any] = json.loads(bytes(self.body))
        return body


class Tile(models.Model):
    pk = models.CompositePrimaryKey("level", "index")
    level = models.SmallIntegerField()
    index = models.BigIntegerField()
    hashes = models.BinaryField()

    def __str__(self) -> str:
        return f"tile {self.level}/{self.index}"


class Checkpoint(models.Model):
    size = models.BigIntegerField(primary_key=True)
    note = models.TextField()
    signed_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"checkpoint at size {self.size}"


class Verdict(models.TextChoices):
    BLOCKED = "blocked"
    ASKED = "asked"
    FLAGGED = "flagged"
    ALLOWED = "allowed"


class Outcome(models.TextChoices):
    RAN = "ran"
    FAILED = "failed"
    REFUSED = "refused"
    SKIPPED = "skipped"
    UNKNOWN = "unknown"


class Refuser(models.TextChoices):
    HOOKWATCH = "hookwatch", "by Hookwatch"
    JUDGEMENT = "judgement", "by judgement rule"
    EXTERNAL = "external", "by external hook"
    HOOK = "hook", "by another hook"
    PERMISSION_RULE = "permission-rule", "by permission rule"
    PERMISSION_MODE = "permission-mode", "by permission mode"
    NO_APPROVAL = "no-approval", "without approval"
    PERSON = "person", "by the person"
    INVALID = "invalid", "as invalid"
    OTHER = "other", "before it ran"


class Session(models.Model):
    """One run of Claude Code, with the later runs that resumed it. Derived."""

    key = models.CharField(max_length=32, primary_key=True)
    person = models.CharField(max_length=254)
    device = models.CharField(max_length=100)
    project = models.TextField()
    started_at = models.DateTimeField()
    last_at = models.DateTimeField()
    has_figures = models.BooleanField(default=False)  # A row in the feed shows them.

    class Meta:
        indexes = [models.Index(fields=["person", "started_at"], name="session_by_person")]

    def __str__(self) -> str:
        return self.key


class Turn(models.Model):
    """What is known of one prompt's work from events that name no tool call. Derived."""

    key = models.CharField(max_length=32, primary_key=True)
    ended = models.BooleanField(default=False)
    dismissed = models.BooleanField(default=False)  # The person closed a permission dialog.
    dialogs = models.JSONField(default=list)  # Fingerprints of the calls that needed permission.

    def __str__(self) -> str:
        return self.key


class Action(models.Model):
    """One row of the feed. Derived, so it can always be rebuilt from its entries."""

    class Kind(models.TextChoices):
        TOOL = "tool"
        PROMPT = "prompt"
        SETTINGS = "settings"
        STOP = "stop"
        LOOP = "loop"
        TASK = "task"
        FIGURES = "figures"
        UNREADABLE = "unreadable"
        GAP = "gap"

    id = models.BigIntegerField(primary_key=True)  # In the order of first arrival.
    key = models.CharField(max_length=32, unique=True)
    entries = models.ManyToManyField(Entry, related_name="actions")
    judged_seq = models.BigIntegerField(null=True)  # The entry with the guard's verdict.
    changed_seq = models.BigIntegerField(db_index=True)
    session = models.CharField(max_length=32, db_index=True, default="")
    turn = models.CharField(max_length=32, db_index=True)

    kind = models.CharField(max_length=16, choices=Kind)
    happened_at = models.DateTimeField()
    person = models.CharField(max_length=254)
    device = models.CharField(max_length=100)
    project = models.TextField()
    tool = models.CharField(max_length=200)
    summary = models.TextField()
    rewritten = models.TextField()  # What ran, where another hook changed the call.
    files = models.JSONField(default=list)  # Those that it wrote or deleted, if it ran.
    text = models.TextField()  # What the search box looks in, case-folded.

    verdict = models.CharField(max_length=8, choices=Verdict, blank=True)
    severity = models.CharField(max_length=8, blank=True)
    rule = models.CharField(max_length=100, blank=True)
    would = models.CharField(max_length=8, blank=True)  # What a rule in monitor mode would do.
    remark = models.TextField(default="")  # What one of the policy's own hooks or tasks said.
    outcome = models.CharField(max_length=8, choices=Outcome)
    refused_by = models.CharField(max_length=16, choices=Refuser, blank=True)
    reason = models.TextField()  # Why it failed or was refused.

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(fields=[field, "id"], name=f"action_by_{field}")
            for field in ("verdict", "person", "tool")
        ]

    def __str__(self) -> str:
        return f"{self.tool} {self.summary[:60]}"

    def get_absolute_url(self) -> str:
        return reverse("action", args=[self.key])

    @property
    def project_name(self) -> str:
        return PurePosixPath(self.project).name

    @property
    def short_summary(self) -> str:
        """A file's path is shown from its project's folder. A command is never shortened so."""
        lead = _BEFORE_PATH.get(self.tool)
        start = f"{lead}{self.project}/"
        if lead is None or not self.project or not self.summary.startswith(start):
            return self.summary
        return lead + self.summary.removeprefix(start)
