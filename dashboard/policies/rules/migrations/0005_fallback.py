from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0004_capture"),
    ]

    operations = [
        migrations.AddField(
            model_name="policy",
            name="fallback",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="policy",
            name="fallback_notes",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="policy",
            name="fallback_signature",
            field=models.CharField(blank=True, default="", max_length=88),
        ),
    ]
