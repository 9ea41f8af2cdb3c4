from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("devices", "0004_verified"),
    ]

    operations = [
        migrations.AddField(
            model_name="invitation",
            name="first_token_hash",
            field=models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AddField(
            model_name="person",
            name="removed_at",
            field=models.DateTimeField(null=True),
        ),
    ]
