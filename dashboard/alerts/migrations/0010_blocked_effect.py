from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("alerts", "0009_cursors_in_the_trail")]

    operations = [
        migrations.AlterModelTable("Aim", "alerts_aim"),  # The table keeps its name.
        migrations.RenameModel("Aim", "BlockedEffect"),
    ]
