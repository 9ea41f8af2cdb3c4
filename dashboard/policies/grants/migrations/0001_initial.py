import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import dashboard.policies.grants.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("devices", "0003_fleet"),
    ]

    operations = [
        migrations.CreateModel(
            name="ExceptionRequest",
            fields=[
                (
                    "key",
                    models.CharField(
                        default=dashboard.policies.grants.models.new_key,
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("action", models.CharField(db_index=True, max_length=32)),
                ("reference", models.CharField(max_length=16)),
                ("about", models.CharField(max_length=300)),
                ("reason", models.TextField()),
                ("rules", models.JSONField()),
                ("call", models.CharField(blank=True, max_length=64)),
                ("project", models.CharField(blank=True, max_length=200)),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changed_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("granted", "Granted"),
                            ("declined", "Declined"),
                            ("revoked", "Revoked"),
                        ],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                (
                    "scope",
                    models.CharField(
                        blank=True,
                        choices=[("once", "Once"), ("person", "Person"), ("project", "Project")],
                        max_length=8,
                    ),
                ),
                ("until", models.DateTimeField(db_index=True)),
                ("answered_by", models.CharField(blank=True, max_length=150)),
                ("answered_at", models.DateTimeField(null=True)),
                ("revoked_by", models.CharField(blank=True, max_length=150)),
                ("note", models.TextField(blank=True)),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="requests",
                        to="devices.device",
                    ),
                ),
            ],
            options={
                "ordering": ["-asked_at"],
            },
        ),
    ]
