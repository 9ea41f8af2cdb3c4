from django.db import migrations, models
from django.utils import timezone

from dashboard.policies.grants.models import new_key

STATES = [(each, each.title()) for each in ("waiting", "granted", "declined", "revoked")]
SCOPES = [("once", "Once"), ("person", "Person"), ("project", "Project")]


class Migration(migrations.Migration):
    dependencies = [("devices", "0003_fleet")]

    operations = [
        migrations.CreateModel(
            name="ExceptionRequest",
            fields=[
                (
                    "key",
                    models.CharField(
                        max_length=16, default=new_key, primary_key=True, serialize=False
                    ),
                ),
                ("action", models.CharField(max_length=32, db_index=True)),
                ("reference", models.CharField(max_length=16)),
                ("about", models.CharField(max_length=300)),
                ("reason", models.TextField()),
                ("rules", models.JSONField()),
                ("call", models.CharField(max_length=64, blank=True)),
                ("project", models.CharField(max_length=200, blank=True)),
                ("asked_at", models.DateTimeField(default=timezone.now)),
                ("changed_at", models.DateTimeField(auto_now=True, db_index=True)),
                ("state", models.CharField(max_length=8, choices=STATES, default="waiting")),
                ("scope", models.CharField(max_length=8, choices=SCOPES, blank=True)),
                ("until", models.DateTimeField(db_index=True)),
                ("answered_by", models.CharField(max_length=150, blank=True)),
                ("answered_at", models.DateTimeField(null=True)),
                ("revoked_by", models.CharField(max_length=150, blank=True)),
                ("note", models.TextField(blank=True)),
                (
                    "device",
                    models.ForeignKey("devices.device", models.PROTECT, related_name="requests"),
                ),
            ],
            options={"ordering": ["-asked_at"]},
        ),
    ]
