from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("exports", "0002_csv_of_actions")]

    operations = [
        migrations.AddField(
            model_name="export", name="pruned_until", field=models.DateTimeField(null=True)
        ),
    ]
