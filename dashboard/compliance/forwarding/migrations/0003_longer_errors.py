from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("forwarding", "0002_no_pasted_keys")]

    operations = [
        migrations.AlterField("forwarder", "error", models.TextField(blank=True)),
    ]
