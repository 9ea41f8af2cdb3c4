from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("retention", "0001_initial")]

    operations = [
        migrations.AddField("erasure", "checked_to", models.BigIntegerField(null=True)),
        migrations.AddField("erasure", "finished_at", models.DateTimeField(null=True)),
        migrations.AddField("erasure", "last_in_header", models.BigIntegerField(null=True)),
        migrations.AddField("erasure", "policies", models.JSONField(default=list)),
        migrations.AddField("erasure", "remains", models.JSONField(default=list)),
        migrations.AddField("erasure", "searched_to", models.BigIntegerField(default=0)),
    ]
