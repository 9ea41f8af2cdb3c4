from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("trail", "0010_actions_by_time")]

    operations = [
        migrations.AddField(
            "firsttouch", "is_certain", models.BooleanField(db_default=True, default=True)
        ),
        migrations.AddField(
            "session", "named_files", models.BigIntegerField(db_default=0, default=0)
        ),
        migrations.AddField("session", "turn_ended_at", models.DateTimeField(null=True)),
    ]
