from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("trail", "0007_retention")]

    operations = [
        migrations.CreateModel(
            name="FirstTouch",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("session", models.CharField(max_length=32)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.AddField("session", "blocks", models.BigIntegerField(db_default=0, default=0)),
        migrations.AddField("session", "calls", models.BigIntegerField(db_default=0, default=0)),
        migrations.AddField("session", "files", models.BigIntegerField(db_default=0, default=0)),
        migrations.AddField(
            "session", "is_counted", models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddIndex(
            "action", models.Index(fields=["session", "happened_at"], name="action_by_session_time")
        ),
        migrations.AddIndex(
            "firsttouch", models.Index(fields=["session", "at"], name="touch_by_session")
        ),
    ]
