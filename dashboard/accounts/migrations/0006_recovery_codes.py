from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_unverified_emails"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="recovery_codes",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
