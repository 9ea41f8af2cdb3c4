from django.db import models
from django.urls import reverse


def project_name(folder: str) -> str:
    return folder.rstrip("/").rpartition("/")[2]


class Session(models.Model):
    """One run of an agent, with the later runs that resumed it."""

    key = models.CharField(max_length=32, primary_key=True)
    person = models.CharField(max_length=254)
    device = models.CharField(max_length=100)
    project = models.TextField()
    started_at = models.DateTimeField()
    last_at = models.DateTimeField()
    turn_ended_at = models.DateTimeField(null=True)  # The latest end of any of its turns.
    first_seq = models.BigIntegerField(null=True)  # A rebuild starts it afresh from this entry.
    last_seq = models.BigIntegerField(default=0, db_index=True)
    has_figures = models.BooleanField(default=False)  # It has ended, so a row shows its totals.
    # The totals for those rows. They are kept up to date once `is_counted` is set.
    is_counted = models.BooleanField(default=False, db_default=False)
    calls = models.BigIntegerField(default=0, db_default=0)
    blocks = models.BigIntegerField(default=0, db_default=0)
    files = models.BigIntegerField(default=0, db_default=0)
    named_files = models.BigIntegerField(default=0, db_default=0)  # Also those possibly touched.

    class Meta:
        app_label = "trail"
        indexes = [models.Index(fields=["person", "started_at"], name="session_by_person")]

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.key])

    @property
    def project_name(self) -> str:
        return project_name(self.project)


class FirstTouch(models.Model):
    """When a session first wrote or deleted a file, or may have. It is for the session's totals."""

    key = models.CharField(
        max_length=32, primary_key=True
    )  # A digest of the path and the next two.
    session = models.CharField(max_length=32)
    is_certain = models.BooleanField(default=True, db_default=True)  # Only successful calls count.
    at = models.DateTimeField()

    class Meta:
        app_label = "trail"
        indexes = [models.Index(fields=["session", "at"], name="touch_by_session")]

    def __str__(self) -> str:
        return self.key


class Turn(models.Model):
    """The work on one prompt, as far as it is known from events that have no call's id."""

    key = models.CharField(max_length=32, primary_key=True)
    session = models.CharField(max_length=32, db_index=True, default="")
    first_seq = models.BigIntegerField(null=True)  # A rebuild starts it afresh from this entry.
    prompted_at = models.DateTimeField(null=True)
    answered = models.BooleanField(default=False)  # The model answered, so it got the prompt.
    ended = models.BooleanField(default=False)
    dismissed = models.BooleanField(default=False)  # The person closed a permission dialog.
    dialogs = models.JSONField(default=list)  # Fingerprints of the calls that needed permission.

    class Meta:
        app_label = "trail"

    def __str__(self) -> str:
        return self.key
