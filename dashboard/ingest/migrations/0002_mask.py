from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Mask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.BinaryField()),
                ("length", models.PositiveIntegerField()),
                ("opening", models.CharField(max_length=32)),
                ("whole", models.CharField(max_length=32)),
                ("until", models.DateTimeField()),
            ],
        ),
    ]
