from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("exports", "0002_csv_of_actions")]

    operations = [
        migrations.AddField("export", "pruned_until", models.DateTimeField(null=True)),
    ]
