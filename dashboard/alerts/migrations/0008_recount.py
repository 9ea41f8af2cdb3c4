from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Count, Exists, OuterRef, Subquery


def recount(apps: Apps, schema_editor: object) -> None:
    """Pruning and erasure used to leave an alert's count as it was."""
    own = apps.get_model("alerts", "Occurrence").objects.filter(alert=OuterRef("pk"))
    counted = own.values("alert").annotate(n=Count("*")).values("n")
    apps.get_model("alerts", "Alert").objects.filter(Exists(own)).update(count=Subquery(counted))


def note_marks(apps: Apps, schema_editor: object) -> None:
    """Which marks a resolution made was not recorded, so reopening takes back all that match it."""
    occurrences = apps.get_model("alerts", "Occurrence").objects
    occurrences.filter(cause="rule", alert__status="resolved").update(is_marked=True)


class Migration(migrations.Migration):
    dependencies = [("alerts", "0007_delivery_history")]

    operations = [
        migrations.RunPython(recount, migrations.RunPython.noop),
        migrations.RunPython(note_marks, migrations.RunPython.noop),
    ]
