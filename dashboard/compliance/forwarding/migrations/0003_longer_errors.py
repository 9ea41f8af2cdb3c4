from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("forwarding", "0002_no_pasted_keys"),
    ]

    operations = [
        migrations.AlterField(
            model_name="forwarder",
            name="error",
            field=models.TextField(blank=True),
        ),
    ]
