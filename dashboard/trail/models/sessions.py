from django.db import models
from django.urls import reverse


class Session(models.Model):
    """One run of Claude Code, with the later runs that resumed it. Derived."""

    key = models.CharField(max_length=32, primary_key=True)
    person = models.CharField(max_length=254)
    device = models.CharField(max_length=100)
    project = models.TextField()
    started_at = models.DateTimeField()
    last_at = models.DateTimeField()
    last_seq = models.BigIntegerField(default=0, db_index=True)
    has_figures = models.BooleanField(default=False)  # A row in the feed shows them.

    class Meta:
        indexes = [models.Index(fields=["person", "started_at"], name="session_by_person")]

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.key])

    @property
    def project_name(self) -> str:
        return self.project.rstrip("/").rpartition("/")[2]


class Turn(models.Model):
    """What is known of one prompt's work from events that name no tool call. Derived."""

    key = models.CharField(max_length=32, primary_key=True)
    session = models.CharField(max_length=32, db_index=True, default="")
    prompted_at = models.DateTimeField(null=True)
    answered = models.BooleanField(default=False)  # So its prompt reached the model.
    ended = models.BooleanField(default=False)
    dismissed = models.BooleanField(default=False)  # The person closed a permission dialog.
    dialogs = models.JSONField(default=list)  # Fingerprints of the calls that needed permission.

    def __str__(self) -> str:
        return self.key
