"""The first release's tables. Its databases and backups know them by this migration's name."""

from django.db import migrations, models

ID: "models.Field[int, int]" = models.BigAutoField(
    auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
)


class Migration(migrations.Migration):
    dependencies = [("devices", "0003_fleet")]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", ID),
                ("epoch", models.CharField(max_length=32)),
                ("ranges", models.JSONField(default=list)),
                ("device", models.ForeignKey("devices.device", models.PROTECT)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("device", "epoch"), name="one_receipt")
                ]
            },
        ),
        migrations.CreateModel(
            name="Mask",
            fields=[
                ("id", ID),
                ("start", models.BinaryField()),
                ("length", models.PositiveIntegerField()),
                ("opening", models.CharField(max_length=32)),
                ("whole", models.CharField(max_length=32)),
                ("until", models.DateTimeField()),
            ],
        ),
    ]
