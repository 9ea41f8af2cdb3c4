from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("grants", "0001_initial")]

    operations = [
        migrations.AddField("exceptionrequest", "is_unchecked", models.BooleanField(default=False)),
    ]
