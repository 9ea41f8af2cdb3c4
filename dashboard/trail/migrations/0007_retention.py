"""The first release's tables. Its databases and backups know them by this migration's name."""

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ID: "models.Field[int, int]" = models.BigAutoField(
    auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
)
KEYS = [("trail", "Trail"), ("policy", "Policy")]
KINDS = [
    ("tool", "Tool"),
    ("prompt", "Prompt"),
    ("settings", "Settings"),
    ("stop", "Stop"),
    ("loop", "Loop"),
    ("task", "Task"),
    ("figures", "Figures"),
    ("unreadable", "Unreadable"),
    ("gap", "Gap"),
    ("finding", "Finding"),
]
VERDICTS = [(each, each.title()) for each in ("blocked", "asked", "flagged", "allowed")]
OUTCOMES = [(each, each.title()) for each in ("ran", "failed", "refused", "skipped", "unknown")]
REFUSERS = [
    ("hookwatch", "by Hookwatch"),
    ("judgement", "by judgement rule"),
    ("external", "by external hook"),
    ("hook", "by another hook"),
    ("permission-rule", "by permission rule"),
    ("permission-mode", "by permission mode"),
    ("no-approval", "without approval"),
    ("person", "by the person"),
    ("invalid", "as invalid"),
    ("other", "before it ran"),
]
REVIEWS = [
    ("false", "False positive"),
    ("true", "True positive"),
    ("approved", "Approved when asked"),
    ("excepted", "Allowed by an exception"),
]
WORDS_SQL = {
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
WORDS_MODEL = migrations.CreateModel(
    name="Words",
    fields=[
        (
            "action",
            models.OneToOneField(
                "trail.action",
                models.DO_NOTHING,
                db_column="rowid",
                db_constraint=False,
                primary_key=True,
                serialize=False,
            ),
        ),
        ("text", models.TextField()),
    ],
    options={"verbose_name_plural": "words"},
)


def create_words(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in WORDS_SQL[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            name="Head",
            fields=[
                ("id", ID),
                ("origin", models.CharField(max_length=64)),
                ("size", models.BigIntegerField(default=0)),
                ("at", models.BigIntegerField(default=0)),
                ("derivation", models.PositiveSmallIntegerField(default=0)),
                ("boundary", models.BinaryField(default=b"")),
                ("first", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("seq", models.BigAutoField(primary_key=True, serialize=False)),
                ("at", models.BigIntegerField()),
                ("kind", models.CharField(max_length=40)),
                ("header", models.BinaryField()),
                ("salt", models.BinaryField()),
                ("body", models.BinaryField()),
                ("erased_by", models.BigIntegerField(null=True)),
            ],
            options={"verbose_name_plural": "entries"},
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "entry",
                    models.OneToOneField(
                        "trail.entry",
                        models.DO_NOTHING,
                        db_constraint=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("kind", models.CharField(max_length=40)),
                ("actor", models.CharField(max_length=254)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["kind", "entry"], name="change_by_kind"),
                    models.Index(fields=["actor", "entry"], name="change_by_actor"),
                ]
            },
        ),
        migrations.CreateModel(
            name="Tile",
            fields=[
                ("pk", models.CompositePrimaryKey("level", "index", serialize=False)),
                ("level", models.SmallIntegerField()),
                ("index", models.BigIntegerField()),
                ("hashes", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                ("size", models.BigIntegerField(primary_key=True, serialize=False)),
                ("note", models.TextField()),
                ("signed_at", models.DateTimeField(auto_now_add=True)),
                ("is_handed_out", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Succession",
            fields=[
                ("id", ID),
                ("of", models.CharField(max_length=8, choices=KEYS)),
                ("predecessor", models.TextField()),
                ("note", models.TextField()),
                ("made_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={"ordering": ["id"]},
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("key", models.CharField(max_length=32, unique=True)),
                ("changed_seq", models.BigIntegerField(db_index=True)),
                ("turn", models.CharField(max_length=32, db_index=True)),
                ("kind", models.CharField(max_length=16, choices=KINDS)),
                ("happened_at", models.DateTimeField(db_index=True)),
                ("person", models.CharField(max_length=254)),
                ("device", models.CharField(max_length=100)),
                ("project", models.TextField()),
                ("tool", models.CharField(max_length=200)),
                ("summary", models.TextField()),
                ("rewritten", models.TextField()),
                ("verdict", models.CharField(max_length=8, choices=VERDICTS, blank=True)),
                ("severity", models.CharField(max_length=8, blank=True)),
                ("rule", models.CharField(max_length=100, blank=True)),
                ("outcome", models.CharField(max_length=8, choices=OUTCOMES)),
                ("refused_by", models.CharField(max_length=16, choices=REFUSERS, blank=True)),
                ("reason", models.TextField()),
                ("entries", models.ManyToManyField("trail.entry", related_name="actions")),
                ("judged_seq", models.BigIntegerField(null=True)),
                ("would", models.CharField(max_length=8, blank=True)),
                ("remark", models.TextField(default="")),
                ("files", models.JSONField(default=list)),
                ("session", models.CharField(max_length=32, default="")),
                ("subagent", models.CharField(max_length=100, default="", db_column="agent")),
                (
                    "subagent_type",
                    models.CharField(max_length=100, default="", db_column="agent_type"),
                ),
                ("event", models.CharField(max_length=100, default="")),
                ("mode", models.CharField(max_length=100, default="")),
                ("project_name", models.CharField(max_length=200, default="")),
                ("review", models.CharField(max_length=8, choices=REVIEWS, blank=True)),
                ("server", models.CharField(max_length=200, default="")),
                ("team", models.CharField(max_length=100, default="")),
                ("exception", models.CharField(max_length=16, default="")),
                ("reference", models.CharField(max_length=16, default="")),
            ],
            options={
                "ordering": ["-id"],
                "indexes": [
                    models.Index(fields=["verdict", "id"], name="action_by_verdict"),
                    models.Index(fields=["person", "id"], name="action_by_person"),
                    models.Index(fields=["tool", "id"], name="action_by_tool"),
                    models.Index(fields=["outcome", "id"], name="action_by_outcome"),
                    models.Index(fields=["severity", "id"], name="action_by_severity"),
                    models.Index(fields=["rule", "id"], name="action_by_rule"),
                    models.Index(fields=["team", "id"], name="action_by_team"),
                    models.Index(fields=["device", "id"], name="action_by_device"),
                    models.Index(fields=["project_name", "id"], name="action_by_project_name"),
                    models.Index(fields=["server", "id"], name="action_by_server"),
                    models.Index(fields=["event", "id"], name="action_by_event"),
                    models.Index(fields=["mode", "id"], name="action_by_mode"),
                    models.Index(fields=["review", "id"], name="action_by_review"),
                    models.Index(fields=["session", "id"], name="action_by_session"),
                    models.Index(
                        fields=["person", "happened_at"],
                        name="blocks_by_person",
                        condition=models.Q(verdict="blocked"),
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("ended", models.BooleanField(default=False)),
                ("dismissed", models.BooleanField(default=False)),
                ("dialogs", models.JSONField(default=list)),
                ("answered", models.BooleanField(default=False)),
                ("prompted_at", models.DateTimeField(null=True)),
                ("session", models.CharField(max_length=32, db_index=True, default="")),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("person", models.CharField(max_length=254)),
                ("device", models.CharField(max_length=100)),
                ("project", models.TextField()),
                ("started_at", models.DateTimeField()),
                ("last_at", models.DateTimeField()),
                ("has_figures", models.BooleanField(default=False)),
                ("last_seq", models.BigIntegerField(db_index=True, default=0)),
            ],
            options={
                "indexes": [models.Index(fields=["person", "started_at"], name="session_by_person")]
            },
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey("facet", "grain", "start", "value", serialize=False),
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
                "indexes": [
                    models.Index(fields=["facet", "value", "grain", "start"], name="tally_by_value")
                ],
            },
        ),
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.RunPython(create_words)], state_operations=[WORDS_MODEL]
        ),
    ]
