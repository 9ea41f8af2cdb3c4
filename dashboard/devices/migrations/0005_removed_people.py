from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("devices", "0004_verified")]

    operations = [
        migrations.AddField(
            "invitation",
            "first_token_hash",
            models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AddField("person", "removed_at", models.DateTimeField(null=True)),
    ]
