from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("grants", "0002_unchecked")]

    operations = [
        migrations.AddField("exceptionrequest", "repositories", models.TextField(blank=True)),
    ]
