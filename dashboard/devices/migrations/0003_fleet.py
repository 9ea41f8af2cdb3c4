import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("devices", "0002_teams_and_reports"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="invitation",
            options={"ordering": ["-id"]},
        ),
        migrations.AddField(
            model_name="device",
            name="behind",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="device",
            name="checked_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="device",
            name="faults",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="device",
            name="host",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="device",
            name="is_to_rotate",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="device",
            name="judged_policy",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="device",
            name="news",
            field=models.BigIntegerField(db_index=True, default=1),
        ),
        migrations.AddField(
            model_name="device",
            name="old_token_hash",
            field=models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AddField(
            model_name="device",
            name="old_token_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="device",
            name="retires_after",
            field=models.DurationField(null=True),
        ),
        migrations.AddField(
            model_name="device",
            name="revoked_for",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="device",
            name="setup",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="device",
            name="skew",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="device",
            name="spool",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="device",
            name="uninstalled_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="invitation",
            name="domain",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="invitation",
            name="limit",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="invitation",
            name="purpose",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="invitation",
            name="retires_after",
            field=models.DurationField(null=True),
        ),
        migrations.AddField(
            model_name="invitation",
            name="revoked_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="invitation",
            name="team",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="invitation",
            name="used",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="invitation",
            name="person",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="invitations",
                to="devices.person",
            ),
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("hook", "Hook"), ("server", "MCP server")], max_length=8
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("detail", models.CharField(blank=True, max_length=300)),
                ("source", models.CharField(blank=True, max_length=1000)),
                ("first_seen", models.DateTimeField(default=django.utils.timezone.now)),
                ("gone_at", models.DateTimeField(null=True)),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="devices.device",
                    ),
                ),
            ],
            options={
                "ordering": ["-first_seen", "name"],
            },
        ),
        migrations.RunSQL("UPDATE devices_invitation SET used = 1 WHERE device_id IS NOT NULL"),
    ]
