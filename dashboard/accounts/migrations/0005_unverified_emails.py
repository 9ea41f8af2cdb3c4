from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_addresses_as_names")]

    operations = [
        migrations.AddField("user", "unverified_emails", models.JSONField(default=list, blank=True))
    ]
