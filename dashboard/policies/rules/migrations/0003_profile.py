from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0002_editor"),
    ]

    operations = [
        migrations.AddField(
            model_name="draft",
            name="profile",
            field=models.CharField(default="lite", max_length=8),
        ),
    ]
