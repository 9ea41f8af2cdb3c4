from django.apps.registry import Apps
from django.db import migrations


def move_cursors(apps: Apps, schema_editor: object) -> None:
    for cursor in apps.get_model("alerts", "Cursor").objects.values():
        apps.get_model("trail", "Cursor").objects.create(**cursor)


class Migration(migrations.Migration):
    dependencies = [("alerts", "0008_recount"), ("trail", "0012_followers")]

    operations = [migrations.RunPython(move_cursors), migrations.DeleteModel("Cursor")]
