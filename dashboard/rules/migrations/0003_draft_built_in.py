from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0002_draft_production"),
    ]

    operations = [
        # A server that is older than this field started with these rules.
        migrations.AddField(
            model_name="draft",
            name="built_in",
            field=models.JSONField(default=["recursive-delete", "force-push", "secret-files"]),
        ),
        migrations.AlterField(
            model_name="draft",
            name="built_in",
            field=models.JSONField(default=list),
        ),
    ]
