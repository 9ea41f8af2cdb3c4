import uuid

from django.db import migrations, models
from django.utils import timezone

FORMATS = [
    ("evidence", "Evidence pack"),
    ("csv", "CSV"),
    ("jsonl", "JSON Lines"),
    ("ocsf", "OCSF 1.8"),
]
STATES = [
    ("waiting", "Waiting"),
    ("running", "Running"),
    ("ready", "Ready"),
    ("failed", "Failed"),
    ("cancelled", "Cancelled"),
    ("deleted", "Deleted"),
    ("expired", "Expired"),
    ("erased", "Deleted by an erasure"),
    ("pruned", "Deleted by retention"),
]


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            name="Export",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("actor", models.CharField(max_length=150)),
                ("format", models.CharField(max_length=8, choices=FORMATS)),
                ("filters", models.JSONField()),
                ("since", models.BigIntegerField(null=True)),
                ("asked_at", models.DateTimeField(default=timezone.now)),
                (
                    "state",
                    models.CharField(
                        max_length=9, choices=STATES, db_index=True, default="waiting"
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("first", models.BigIntegerField(default=0)),
                ("end", models.BigIntegerField(default=0)),
                ("reached", models.BigIntegerField(default=0)),
                ("entries", models.BigIntegerField(default=0)),
                ("parts", models.PositiveSmallIntegerField(default=0)),
                ("bytes", models.BigIntegerField(default=0)),
                ("expires_at", models.DateTimeField(null=True)),
            ],
            options={"ordering": ["-asked_at"]},
        ),
    ]
