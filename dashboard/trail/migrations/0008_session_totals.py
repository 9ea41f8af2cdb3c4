from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("trail", "0007_retention"),
    ]

    operations = [
        migrations.CreateModel(
            name="FirstTouch",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("session", models.CharField(max_length=32)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="session",
            name="blocks",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="session",
            name="calls",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="session",
            name="files",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="session",
            name="is_counted",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["session", "happened_at"], name="action_by_session_time"),
        ),
        migrations.AddIndex(
            model_name="firsttouch",
            index=models.Index(fields=["session", "at"], name="touch_by_session"),
        ),
    ]
