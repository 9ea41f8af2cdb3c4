import django.core.validators
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Forwarder",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("hec", "Splunk HEC"), ("syslog", "Syslog over TLS")], max_length=8
                    ),
                ),
                ("address", models.CharField(max_length=500)),
                ("sealed", models.TextField(blank=True)),
                ("authority", models.TextField(blank=True, verbose_name="certificate authority")),
                ("index", models.SlugField(blank=True, db_index=False, max_length=80)),
                (
                    "longest",
                    models.PositiveIntegerField(
                        default=8096,
                        validators=[
                            django.core.validators.MinValueValidator(2048),
                            django.core.validators.MaxValueValidator(1048576),
                        ],
                        verbose_name="longest message, in bytes",
                    ),
                ),
                ("cursor", models.BigIntegerField()),
                ("checkpoint", models.TextField(blank=True)),
                ("ready_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("error", models.CharField(blank=True, max_length=300)),
                ("delivered_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="ReadToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("made_by", models.CharField(max_length=150)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("used_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
    ]
