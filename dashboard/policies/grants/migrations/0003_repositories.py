from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grants", "0002_unchecked"),
    ]

    operations = [
        migrations.AddField(
            model_name="exceptionrequest",
            name="repositories",
            field=models.TextField(blank=True),
        ),
    ]
