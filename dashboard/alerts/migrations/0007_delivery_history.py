from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("alerts", "0006_wipe_clear_addresses")]

    operations = [
        migrations.AddField("message", "former_name", models.CharField(blank=True, max_length=100)),
        migrations.AddField("occurrence", "is_marked", models.BooleanField(default=False)),
        migrations.AddField("step", "fields", models.JSONField(default=list)),
        migrations.AlterField(
            "message",
            "destination",
            models.ForeignKey(
                "alerts.destination", models.SET_NULL, null=True, related_name="messages"
            ),
        ),
    ]
