from django.core import validators
from django.db import migrations, models
from django.utils import timezone

ID: "models.Field[int, int]" = models.BigAutoField(
    auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
)
DAYS_VALIDATORS = [validators.MinValueValidator(1), validators.MaxValueValidator(18000)]
STATES = [
    ("searching", "Searching"),
    ("previewed", "Not erased yet"),
    ("erasing", "Erasing"),
    ("wiping", "Clearing the database file"),
    ("remains", "Action needed"),
    ("done", "Erased"),
]


class Migration(migrations.Migration):
    dependencies = [("devices", "0003_fleet")]

    operations = [
        migrations.CreateModel(
            name="Retention",
            fields=[
                ("id", ID),
                (
                    "days",
                    models.PositiveIntegerField(
                        "days to keep", default=400, validators=DAYS_VALIDATORS
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("id", ID),
                ("sealed", models.TextField(blank=True)),
                ("reason", models.CharField(max_length=500)),
                ("actor", models.CharField(max_length=150)),
                ("asked_at", models.DateTimeField(default=timezone.now)),
                (
                    "state",
                    models.CharField(
                        max_length=9, choices=STATES, db_index=True, default="searching"
                    ),
                ),
                ("percent", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("found", models.JSONField(default=dict)),
                ("erased", models.BigIntegerField(default=0)),
                (
                    "person",
                    models.ForeignKey(
                        "devices.person", models.PROTECT, null=True, related_name="+"
                    ),
                ),
            ],
            options={"ordering": ["-id"]},
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                ("id", ID),
                ("reason", models.CharField(max_length=300)),
                ("starts_at", models.DateTimeField(null=True)),
                ("ends_at", models.DateTimeField(null=True)),
                ("placed_by", models.CharField(max_length=150)),
                ("placed_at", models.DateTimeField(default=timezone.now)),
                (
                    "person",
                    models.ForeignKey(
                        "devices.person", models.PROTECT, null=True, related_name="holds"
                    ),
                ),
            ],
            options={"ordering": ["id"]},
        ),
    ]
