from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0002_alerts"),
    ]

    operations = [
        migrations.AlterField(
            model_name="alert",
            name="cause",
            field=models.CharField(
                choices=[
                    ("rule", "A rule's severity"),
                    ("burst", "A burst of blocks"),
                    ("detour", "Another route after a block"),
                    ("ran", "Blocked, but ran"),
                    ("tampering", "A device's own check"),
                    ("pipeline", "The pipeline failed"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="occurrence",
            name="cause",
            field=models.CharField(
                choices=[
                    ("rule", "A rule's severity"),
                    ("burst", "A burst of blocks"),
                    ("detour", "Another route after a block"),
                    ("ran", "Blocked, but ran"),
                    ("tampering", "A device's own check"),
                    ("pipeline", "The pipeline failed"),
                ],
                max_length=16,
            ),
        ),
    ]
