from django.db import migrations, models
from django.utils import timezone

ID: "models.Field[int, int]" = models.BigAutoField(
    auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
)


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            name="Check",
            fields=[
                ("id", ID),
                ("actor", models.CharField(max_length=150)),
                ("asked_at", models.DateTimeField(default=timezone.now)),
                ("percent", models.PositiveSmallIntegerField(default=0)),
                ("finished_at", models.DateTimeField(null=True)),
                ("entries", models.BigIntegerField(default=0)),
                ("fault", models.TextField(blank=True)),
            ],
            options={"ordering": ["-id"]},
        ),
    ]
