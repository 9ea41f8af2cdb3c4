"""The first release's tables. Its databases and backups know them by this migration's name."""

import uuid

from django.db import migrations, models
from django.utils import timezone

ID: "models.Field[int, int]" = models.BigAutoField(
    auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
)
KINDS = [("hook", "Hook"), ("server", "MCP server")]


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            name="Person",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("email", models.EmailField(max_length=254, unique=True)),
                ("team", models.CharField(max_length=100, blank=True)),
            ],
            options={"verbose_name_plural": "people", "ordering": ["email"]},
        ),
        migrations.CreateModel(
            name="Device",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=100)),
                ("system", models.CharField(max_length=100, blank=True)),
                ("version", models.CharField(max_length=40, blank=True)),
                ("client_version", models.CharField(max_length=40, blank=True)),
                ("enrolled_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                ("seen_at", models.DateTimeField(auto_now_add=True)),
                ("policy_version", models.PositiveIntegerField(default=0)),
                (
                    "person",
                    models.ForeignKey("devices.person", models.PROTECT, related_name="devices"),
                ),
                ("allows_commands", models.BooleanField(default=False)),
                ("installation", models.JSONField(default=dict)),
                ("problem", models.TextField(blank=True)),
                ("behind", models.TextField(blank=True)),
                ("checked_at", models.DateTimeField(null=True)),
                ("faults", models.JSONField(default=list)),
                ("host", models.CharField(max_length=100, blank=True)),
                ("is_to_rotate", models.BooleanField(default=False)),
                ("judged_policy", models.PositiveIntegerField(default=0)),
                ("news", models.BigIntegerField(db_index=True, default=1)),
                ("old_token_hash", models.CharField(max_length=64, blank=True, db_index=True)),
                ("old_token_until", models.DateTimeField(null=True)),
                ("retires_after", models.DurationField(null=True)),
                ("revoked_for", models.CharField(max_length=200, blank=True)),
                ("setup", models.JSONField(default=dict)),
                ("skew", models.FloatField(null=True)),
                ("spool", models.PositiveIntegerField(null=True)),
                ("uninstalled_at", models.DateTimeField(null=True)),
            ],
            options={"ordering": ["-enrolled_at"]},
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", ID),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "device",
                    models.ForeignKey(
                        "devices.device", models.PROTECT, null=True, related_name="invitations"
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        "devices.person", models.PROTECT, null=True, related_name="invitations"
                    ),
                ),
                ("domain", models.CharField(max_length=200, blank=True)),
                ("limit", models.PositiveIntegerField(default=1)),
                ("purpose", models.CharField(max_length=100, blank=True)),
                ("retires_after", models.DurationField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                ("team", models.CharField(max_length=100, blank=True)),
                ("used", models.PositiveIntegerField(default=0)),
            ],
            options={"ordering": ["-id"]},
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", ID),
                ("kind", models.CharField(max_length=8, choices=KINDS)),
                ("name", models.CharField(max_length=200)),
                ("detail", models.CharField(max_length=300, blank=True)),
                ("source", models.CharField(max_length=1000, blank=True)),
                ("first_seen", models.DateTimeField(default=timezone.now)),
                ("gone_at", models.DateTimeField(null=True)),
                (
                    "device",
                    models.ForeignKey("devices.device", models.CASCADE, related_name="items"),
                ),
            ],
            options={"ordering": ["-first_seen", "name"]},
        ),
    ]
