"""The first release's tables. Its databases and backups know them by this migration's name."""

from django.conf import settings
from django.db import migrations, models
from django.utils import timezone

ID: "models.Field[int, int]" = models.BigAutoField(
    auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
)
SEVERITIES = [("critical", "Critical"), ("high", "High"), ("medium", "Medium"), ("low", "Low")]
CAUSES = [
    ("rule", "Rule match"),
    ("burst", "Burst of blocks"),
    ("detour", "Attempt to bypass a block"),
    ("ran", "Blocked call that ran"),
    ("tampering", "Failed device check"),
    ("pipeline", "Pipeline failure"),
]
STATUSES = [("open", "Open"), ("investigating", "Investigating"), ("resolved", "Resolved")]
RESOLUTIONS = [("true", "True positive"), ("false", "False positive")]
KINDS = [("slack", "Slack"), ("teams", "Teams"), ("email", "Email"), ("webhook", "Webhook")]
STATES = [(each, each.title()) for each in ("waiting", "delivered", "refused", "expired")]


class Migration(migrations.Migration):
    dependencies = [
        ("trail", "0007_retention"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Thresholds",
            fields=[
                ("id", ID),
                ("severity", models.CharField(max_length=8, choices=SEVERITIES, default="high")),
                ("burst_blocks", models.PositiveSmallIntegerField(default=5)),
                ("burst_minutes", models.PositiveSmallIntegerField(default=5)),
            ],
            options={"verbose_name_plural": "thresholds"},
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", ID),
                ("cause", models.CharField(max_length=16, choices=CAUSES)),
                ("group", models.CharField(max_length=32, db_index=True)),
                ("severity", models.CharField(max_length=8, choices=SEVERITIES)),
                ("title", models.CharField(max_length=300)),
                ("text", models.TextField()),
                ("person", models.CharField(max_length=254, blank=True)),
                ("device", models.CharField(max_length=100, blank=True)),
                ("rule", models.CharField(max_length=100, blank=True)),
                ("action", models.CharField(max_length=32, blank=True)),
                ("count", models.PositiveIntegerField(default=0)),
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField(db_index=True)),
                ("told_at", models.DateTimeField(null=True)),
                ("changed_at", models.DateTimeField(auto_now=True, db_index=True)),
                ("status", models.CharField(max_length=16, choices=STATUSES, default="open")),
                ("resolution", models.CharField(max_length=8, choices=RESOLUTIONS, blank=True)),
                (
                    "owner",
                    models.ForeignKey(
                        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
                    ),
                ),
            ],
            options={
                "ordering": ["-last_at", "-id"],
                "indexes": [
                    models.Index(fields=["status", "last_at"], name="alert_by_status"),
                    models.Index(fields=["person", "last_at"], name="alert_by_person"),
                    models.Index(fields=["rule", "last_at"], name="alert_by_rule"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Occurrence",
            fields=[
                ("id", ID),
                ("cause", models.CharField(max_length=16, choices=CAUSES)),
                (
                    "action",
                    models.ForeignKey(
                        "trail.action",
                        models.DO_NOTHING,
                        db_constraint=False,
                        related_name="occurrences",
                        to_field="key",
                    ),
                ),
                (
                    "alert",
                    models.ForeignKey("alerts.alert", models.CASCADE, related_name="occurrences"),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("action", "cause"), name="occurs_once")
                ]
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                ("id", ID),
                ("actor", models.CharField(max_length=150)),
                ("at", models.DateTimeField(default=timezone.now)),
                ("change", models.CharField(max_length=300, blank=True)),
                ("note", models.TextField(blank=True)),
                ("alert", models.ForeignKey("alerts.alert", models.CASCADE, related_name="steps")),
            ],
            options={"ordering": ["id"]},
        ),
        migrations.CreateModel(
            name="Aim",
            fields=[
                ("pk", models.CompositePrimaryKey("session", "effect", "route", serialize=False)),
                ("session", models.CharField(max_length=32)),
                ("effect", models.CharField(max_length=32)),
                ("route", models.CharField(max_length=32)),
                ("action", models.CharField(max_length=32)),
                ("blocked_at", models.DateTimeField()),
                ("noted_at", models.DateTimeField(auto_now=True, db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Cursor",
            fields=[
                ("name", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("seq", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Destination",
            fields=[
                ("id", ID),
                ("name", models.CharField(max_length=100, unique=True)),
                ("kind", models.CharField(max_length=8, choices=KINDS)),
                ("address", models.CharField(max_length=2000)),
                ("sender", models.EmailField("from", max_length=254, blank=True)),
                ("recipients", models.CharField("to", max_length=1000, blank=True)),
                ("takes_notices", models.BooleanField("send developers' notices", default=True)),
                (
                    "per_minute",
                    models.PositiveSmallIntegerField(
                        "rate limit, in messages a minute", default=60
                    ),
                ),
                ("ready_at", models.DateTimeField(default=timezone.now)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("error", models.CharField(max_length=300, blank=True)),
                ("delivered_at", models.DateTimeField(null=True)),
                (
                    "alerts_from",
                    models.CharField(max_length=8, choices=SEVERITIES, blank=True, default="low"),
                ),
            ],
            options={"ordering": ["name"]},
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", ID),
                ("title", models.CharField(max_length=300)),
                ("text", models.TextField()),
                ("path", models.CharField(max_length=200, blank=True)),
                ("created_at", models.DateTimeField(default=timezone.now)),
                ("expires_at", models.DateTimeField(null=True)),
                ("state", models.CharField(max_length=9, choices=STATES, default="waiting")),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.CharField(max_length=300, blank=True)),
                (
                    "destination",
                    models.ForeignKey(
                        "alerts.destination", models.CASCADE, related_name="messages"
                    ),
                ),
                (
                    "alert",
                    models.ForeignKey(
                        "alerts.alert", models.CASCADE, null=True, related_name="messages"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "indexes": [
                    models.Index(fields=["state", "destination", "id"], name="message_by_state")
                ],
            },
        ),
    ]
