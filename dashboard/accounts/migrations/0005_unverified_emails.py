from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_access")]

    operations = [
        migrations.AddField("user", "unverified_emails", models.JSONField(default=list, blank=True))
    ]
