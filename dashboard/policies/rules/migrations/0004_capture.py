from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0003_profile"),
    ]

    operations = [
        migrations.AddField(
            model_name="draft",
            name="capture",
            field=models.CharField(default="commands", max_length=8),
        ),
    ]
