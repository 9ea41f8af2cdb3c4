import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def start_from_now(apps: Apps, schema_editor: object) -> None:
    """History raises no alerts, and a destination gets none until an admin says so."""
    apps.get_model("alerts", "Destination").objects.update(alerts_from="")
    if head := apps.get_model("trail", "Head").objects.first():
        apps.get_model("alerts", "Cursor").objects.create(name="alerts", seq=head.size)


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0001_initial"),
        ("trail", "0005_console"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Aim",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "session",
                        "effect",
                        "route",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("session", models.CharField(max_length=32)),
                ("effect", models.CharField(max_length=32)),
                ("route", models.CharField(max_length=32)),
                ("action", models.CharField(max_length=32)),
                ("blocked_at", models.DateTimeField()),
                ("noted_at", models.DateTimeField(auto_now=True, db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Thresholds",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "severity",
                    models.CharField(
                        choices=[
                            ("critical", "Critical"),
                            ("high", "High"),
                            ("medium", "Medium"),
                            ("low", "Low"),
                        ],
                        default="high",
                        max_length=8,
                    ),
                ),
                ("burst_blocks", models.PositiveSmallIntegerField(default=5)),
                ("burst_minutes", models.PositiveSmallIntegerField(default=5)),
            ],
            options={
                "verbose_name_plural": "thresholds",
            },
        ),
        migrations.AddField(
            model_name="destination",
            name="alerts_from",
            field=models.CharField(
                blank=True,
                choices=[
                    ("critical", "Critical"),
                    ("high", "High"),
                    ("medium", "Medium"),
                    ("low", "Low"),
                ],
                default="low",
                max_length=8,
            ),
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("rule", "A rule's severity"),
                            ("burst", "A burst of blocks"),
                            ("detour", "Another route after a block"),
                            ("ran", "Blocked, but ran"),
                            ("pipeline", "The pipeline failed"),
                        ],
                        max_length=16,
                    ),
                ),
                ("group", models.CharField(db_index=True, max_length=32)),
                (
                    "severity",
                    models.CharField(
                        choices=[
                            ("critical", "Critical"),
                            ("high", "High"),
                            ("medium", "Medium"),
                            ("low", "Low"),
                        ],
                        max_length=8,
                    ),
                ),
                ("title", models.CharField(max_length=300)),
                ("text", models.TextField()),
                ("person", models.CharField(blank=True, max_length=254)),
                ("device", models.CharField(blank=True, max_length=100)),
                ("rule", models.CharField(blank=True, max_length=100)),
                ("action", models.CharField(blank=True, max_length=32)),
                ("count", models.PositiveIntegerField(default=0)),
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField(db_index=True)),
                ("told_at", models.DateTimeField(null=True)),
                ("changed_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("investigating", "Investigating"),
                            ("resolved", "Resolved"),
                        ],
                        default="open",
                        max_length=16,
                    ),
                ),
                (
                    "resolution",
                    models.CharField(
                        blank=True, choices=[("true", "True"), ("false", "False")], max_length=8
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-last_at", "-id"],
            },
        ),
        migrations.AddField(
            model_name="message",
            name="alert",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="alerts.alert",
            ),
        ),
        migrations.CreateModel(
            name="Occurrence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("rule", "A rule's severity"),
                            ("burst", "A burst of blocks"),
                            ("detour", "Another route after a block"),
                            ("ran", "Blocked, but ran"),
                            ("pipeline", "The pipeline failed"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "action",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="occurrences",
                        to="trail.action",
                        to_field="key",
                    ),
                ),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="occurrences",
                        to="alerts.alert",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("actor", models.CharField(max_length=150)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("change", models.CharField(blank=True, max_length=300)),
                ("note", models.TextField(blank=True)),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="alerts.alert",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["status", "last_at"], name="alert_by_status"),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["person", "last_at"], name="alert_by_person"),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["rule", "last_at"], name="alert_by_rule"),
        ),
        migrations.AddConstraint(
            model_name="occurrence",
            constraint=models.UniqueConstraint(fields=("action", "cause"), name="occurs_once"),
        ),
        migrations.RunPython(start_from_now),
    ]
