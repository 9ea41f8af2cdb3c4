from django.apps.registry import Apps
from django.db import migrations, models

AGENT_NAME: "models.CharField[str, str]" = models.CharField(
    max_length=32, default="claude", db_default="claude"
)


def start_at_the_end(apps: Apps, schema_editor: object) -> None:
    """Both releases derived the rows of an entry as they appended it."""
    for head in apps.get_model("trail", "Head").objects.all():
        cursors = apps.get_model("trail", "Cursor").objects
        cursors.create(name="rows", seq=head.size, version=head.derivation)


class Migration(migrations.Migration):
    dependencies = [("trail", "0011_session_turn_ends")]

    operations = [
        migrations.CreateModel(
            name="Cursor",
            fields=[
                ("name", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("seq", models.BigIntegerField(default=0)),
                ("revision", models.BigIntegerField(default=0)),
                ("version", models.PositiveSmallIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Skip",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey("seq", "part", primary_key=True, serialize=False),
                ),
                ("seq", models.BigIntegerField()),
                ("part", models.CharField(max_length=40)),
                ("error", models.TextField()),
                ("is_reported", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField("session", "first_seq", models.BigIntegerField(null=True)),
        migrations.AddField("turn", "first_seq", models.BigIntegerField(null=True)),
        migrations.AddIndex(
            "entry",
            models.Index(fields=["kind", "seq"], condition=~models.Q(kind="event"), name="by_kind"),
        ),
        # On SQLite, `AddField` alone would copy every action and build each index again.
        migrations.RunSQL(
            "ALTER TABLE trail_action ADD COLUMN agent_name varchar(32) DEFAULT 'claude' NOT NULL",
            "ALTER TABLE trail_action DROP COLUMN agent_name",
            state_operations=[migrations.AddField("action", "agent_name", AGENT_NAME)],
        ),
        migrations.RunPython(start_at_the_end),
        migrations.RemoveField("head", "derivation"),
    ]
