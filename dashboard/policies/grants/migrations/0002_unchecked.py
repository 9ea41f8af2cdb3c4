from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grants", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="exceptionrequest",
            name="is_unchecked",
            field=models.BooleanField(default=False),
        ),
    ]
