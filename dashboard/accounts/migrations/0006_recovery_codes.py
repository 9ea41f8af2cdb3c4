from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0005_unverified_emails")]

    operations = [
        migrations.AddField("user", "recovery_codes", models.JSONField(blank=True, default=list)),
    ]
