import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0006_wipe_clear_addresses"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="former_name",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="occurrence",
            name="is_marked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="step",
            name="fields",
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name="alert",
            name="cause",
            field=models.CharField(
                choices=[
                    ("rule", "Rule match"),
                    ("burst", "Burst of blocks"),
                    ("detour", "Attempt to bypass a block"),
                    ("ran", "Blocked call that ran"),
                    ("tampering", "Failed device check"),
                    ("pipeline", "Pipeline failure"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="alert",
            name="resolution",
            field=models.CharField(
                blank=True,
                choices=[("true", "True positive"), ("false", "False positive")],
                max_length=8,
            ),
        ),
        migrations.AlterField(
            model_name="destination",
            name="per_minute",
            field=models.PositiveSmallIntegerField(
                default=60, verbose_name="rate limit, in messages a minute"
            ),
        ),
        migrations.AlterField(
            model_name="destination",
            name="sealed",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="destination",
            name="takes_notices",
            field=models.BooleanField(default=True, verbose_name="send developers' notices"),
        ),
        migrations.AlterField(
            model_name="message",
            name="destination",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="messages",
                to="alerts.destination",
            ),
        ),
        migrations.AlterField(
            model_name="message",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("delivered", "Delivered"),
                    ("partly delivered", "Partly"),
                    ("refused", "Refused"),
                    ("expired", "Expired"),
                    ("cancelled", "Cancelled"),
                ],
                default="waiting",
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="occurrence",
            name="cause",
            field=models.CharField(
                choices=[
                    ("rule", "Rule match"),
                    ("burst", "Burst of blocks"),
                    ("detour", "Attempt to bypass a block"),
                    ("ran", "Blocked call that ran"),
                    ("tampering", "Failed device check"),
                    ("pipeline", "Pipeline failure"),
                ],
                max_length=16,
            ),
        ),
    ]
