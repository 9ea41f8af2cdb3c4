import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

WORDS = {
    # The text is already case-folded, further than SQLite would fold it.
    "sqlite": [
        "CREATE VIRTUAL TABLE trail_words "
        "USING fts5(text, tokenize = 'trigram case_sensitive 1', columnsize = 0, detail = none)"
    ],
    "postgresql": [
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        "CREATE TABLE trail_words (rowid bigint PRIMARY KEY, text text NOT NULL)",
        "CREATE INDEX words_by_trigram ON trail_words USING gin (text gin_trgm_ops)",
    ],
}


def create_words(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in WORDS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [
        ("trail", "0004_sessions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "facet",
                        "grain",
                        "start",
                        "value",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("facet", models.CharField(max_length=8)),
                ("grain", models.IntegerField()),
                ("start", models.BigIntegerField()),
                ("value", models.CharField(max_length=400)),
                ("total", models.BigIntegerField()),
                ("blocked", models.BigIntegerField()),
                ("asked", models.BigIntegerField()),
                ("flagged", models.BigIntegerField()),
                ("allowed", models.BigIntegerField()),
                ("false", models.BigIntegerField()),
                ("approved", models.BigIntegerField()),
                ("first_id", models.BigIntegerField()),
                ("last_id", models.BigIntegerField()),
            ],
            options={
                "verbose_name_plural": "tallies",
            },
        ),
        migrations.RemoveField(
            model_name="action",
            name="text",
        ),
        migrations.AddField(
            model_name="action",
            name="agent",
            field=models.CharField(default="", max_length=100),
        ),
        migrations.AddField(
            model_name="action",
            name="agent_type",
            field=models.CharField(default="", max_length=100),
        ),
        migrations.AddField(
            model_name="action",
            name="event",
            field=models.CharField(default="", max_length=100),
        ),
        migrations.AddField(
            model_name="action",
            name="mode",
            field=models.CharField(default="", max_length=100),
        ),
        migrations.AddField(
            model_name="action",
            name="project_name",
            field=models.CharField(default="", max_length=200),
        ),
        migrations.AddField(
            model_name="action",
            name="review",
            field=models.CharField(
                blank=True,
                choices=[
                    ("false", "Marked false"),
                    ("true", "Marked true"),
                    ("approved", "Approved when asked"),
                ],
                max_length=8,
            ),
        ),
        migrations.AddField(
            model_name="action",
            name="server",
            field=models.CharField(default="", max_length=200),
        ),
        migrations.AddField(
            model_name="action",
            name="team",
            field=models.CharField(default="", max_length=100),
        ),
        migrations.AddField(
            model_name="head",
            name="derivation",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="turn",
            name="answered",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="turn",
            name="prompted_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="turn",
            name="session",
            field=models.CharField(db_index=True, default="", max_length=32),
        ),
        migrations.AlterField(
            model_name="action",
            name="happened_at",
            field=models.DateTimeField(db_index=True),
        ),
        migrations.AlterField(
            model_name="action",
            name="id",
            field=models.BigAutoField(primary_key=True, serialize=False),
        ),
        migrations.AlterField(
            model_name="action",
            name="session",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["outcome", "id"], name="action_by_outcome"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["severity", "id"], name="action_by_severity"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["rule", "id"], name="action_by_rule"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["team", "id"], name="action_by_team"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["device", "id"], name="action_by_device"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["project_name", "id"], name="action_by_project_name"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["server", "id"], name="action_by_server"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["event", "id"], name="action_by_event"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["mode", "id"], name="action_by_mode"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["review", "id"], name="action_by_review"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["session", "id"], name="action_by_session"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(
                condition=models.Q(("verdict", "blocked")),
                fields=["person", "happened_at"],
                name="blocks_by_person",
            ),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(fields=["facet", "value", "grain", "start"], name="tally_by_value"),
        ),
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.RunPython(create_words)],
            state_operations=[
                migrations.CreateModel(
                    name="Words",
                    fields=[
                        (
                            "action",
                            models.OneToOneField(
                                db_column="rowid",
                                db_constraint=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                primary_key=True,
                                serialize=False,
                                to="trail.action",
                            ),
                        ),
                        ("text", models.TextField()),
                    ],
                    options={
                        "verbose_name_plural": "words",
                    },
                ),
            ],
        ),
    ]
