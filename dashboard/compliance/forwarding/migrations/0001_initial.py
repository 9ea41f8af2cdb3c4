from django.core import validators
from django.db import migrations, models
from django.utils import timezone

ID: "models.Field[int, int]" = models.BigAutoField(
    auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
)
KINDS = [("hec", "Splunk HEC"), ("syslog", "Syslog over TLS")]
LENGTH_VALIDATORS = [validators.MinValueValidator(2048), validators.MaxValueValidator(1048576)]


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            name="Forwarder",
            fields=[
                ("id", ID),
                ("name", models.CharField(max_length=100, unique=True)),
                ("kind", models.CharField(max_length=8, choices=KINDS)),
                ("address", models.CharField(max_length=500)),
                ("sealed", models.TextField(blank=True)),
                ("authority", models.TextField("certificate authority", blank=True)),
                ("index", models.SlugField(max_length=80, blank=True, db_index=False)),
                (
                    "longest",
                    models.PositiveIntegerField(
                        "longest message, in bytes", default=8096, validators=LENGTH_VALIDATORS
                    ),
                ),
                ("cursor", models.BigIntegerField()),
                ("checkpoint", models.TextField(blank=True)),
                ("ready_at", models.DateTimeField(default=timezone.now)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("error", models.CharField(max_length=300, blank=True)),
                ("delivered_at", models.DateTimeField(null=True)),
            ],
            options={"ordering": ["name"]},
        ),
        migrations.CreateModel(
            name="ReadToken",
            fields=[
                ("id", ID),
                ("name", models.CharField(max_length=100, unique=True)),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("made_by", models.CharField(max_length=150)),
                ("made_at", models.DateTimeField(default=timezone.now)),
                ("used_at", models.DateTimeField(null=True)),
            ],
            options={"ordering": ["name"]},
        ),
    ]
