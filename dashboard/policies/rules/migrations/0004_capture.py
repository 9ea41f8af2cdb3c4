"""The first release's tables. Its databases and backups know them by this migration's name."""

from django.db import migrations, models

from dashboard.policies.rules.models import usual_production_names

ID: "models.Field[int, int]" = models.BigAutoField(
    auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
)


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("id", ID),
                ("on_failure", models.CharField(max_length=8, default="block")),
                ("approval", models.BooleanField(default=False)),
                ("offered", models.CharField(max_length=16, blank=True)),
                ("production", models.JSONField(default=usual_production_names)),
                ("profile", models.CharField(max_length=8, default="lite")),
                ("capture", models.CharField(max_length=8, default="commands")),
            ],
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                ("id", ID),
                ("slug", models.SlugField(max_length=64, unique=True)),
                ("definition", models.JSONField()),
                ("edited_by", models.CharField(max_length=150, blank=True)),
            ],
            options={"ordering": ["id"]},
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                ("version", models.PositiveIntegerField(primary_key=True, serialize=False)),
                ("document", models.TextField()),
                ("signature", models.CharField(max_length=88)),
                ("author", models.CharField(max_length=150)),
                ("note", models.CharField(max_length=200, blank=True)),
                ("published_at", models.DateTimeField(auto_now_add=True)),
                ("approver", models.CharField(max_length=150, blank=True)),
            ],
            options={
                "verbose_name_plural": "policies",
                "ordering": ["-version"],
                "get_latest_by": "version",
            },
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                ("id", ID),
                ("document", models.TextField()),
                ("author", models.CharField(max_length=150)),
                ("note", models.CharField(max_length=200, blank=True)),
                ("proposed_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Backtest",
            fields=[
                ("id", ID),
                ("revision", models.CharField(max_length=16, db_index=True)),
                ("document", models.TextField()),
                ("since", models.DateTimeField()),
                ("total", models.PositiveIntegerField()),
                ("done", models.PositiveIntegerField(default=0)),
                ("below", models.BigIntegerField()),
                ("tally", models.JSONField(default=dict)),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("against", models.ForeignKey("rules.policy", models.CASCADE, related_name="+")),
            ],
        ),
    ]
