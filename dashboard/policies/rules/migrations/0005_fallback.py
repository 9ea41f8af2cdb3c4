from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("rules", "0004_capture")]

    operations = [
        migrations.AddField("policy", "fallback", models.TextField(blank=True, default="")),
        migrations.AddField("policy", "fallback_notes", models.JSONField(default=dict)),
        migrations.AddField(
            "policy", "fallback_signature", models.CharField(blank=True, default="", max_length=88)
        ),
    ]
