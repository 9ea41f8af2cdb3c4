import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("trail", "0006_exceptions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Succession",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "of",
                    models.CharField(
                        choices=[("trail", "Trail"), ("policy", "Policy")], max_length=8
                    ),
                ),
                ("predecessor", models.TextField()),
                ("note", models.TextField()),
                ("made_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="checkpoint",
            name="is_handed_out",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="entry",
            name="erased_by",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="head",
            name="boundary",
            field=models.BinaryField(default=b""),
        ),
        migrations.AddField(
            model_name="head",
            name="first",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="session",
            name="last_seq",
            field=models.BigIntegerField(db_index=True, default=0),
        ),
        migrations.AlterField(
            model_name="entry",
            name="seq",
            field=models.BigAutoField(primary_key=True, serialize=False),
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "entry",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        serialize=False,
                        to="trail.entry",
                    ),
                ),
                ("kind", models.CharField(max_length=40)),
                ("actor", models.CharField(max_length=254)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["kind", "entry"], name="change_by_kind"),
                    models.Index(fields=["actor", "entry"], name="change_by_actor"),
                ],
            },
        ),
    ]
