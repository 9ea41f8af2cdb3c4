"""The first release's tables. Its databases and backups know them by this migration's name."""

from django.core import validators
from django.db import migrations, models
from django.utils import timezone

ID: "models.Field[int, int]" = models.BigAutoField(
    auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
)
USERNAME_VALIDATORS = [
    validators.RegexValidator(
        r"^([\w.@+'-]+|\w[\w.!#$%&'*+/=?^`{|}~-]*@[\w.-]+)\Z",
        "Use an email address, or only letters, digits and @ . + - _ '",
    )
]
ROLES = [("admin", "Admin"), ("analyst", "Analyst"), ("auditor", "Auditor")]


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", ID),
                ("password", models.CharField("password", max_length=128)),
                ("last_login", models.DateTimeField("last login", blank=True, null=True)),
                (
                    "username",
                    models.CharField(max_length=150, unique=True, validators=USERNAME_VALIDATORS),
                ),
                ("role", models.CharField(max_length=8, choices=ROLES)),
                ("is_active", models.BooleanField(default=True)),
                ("email", models.EmailField(max_length=254, blank=True)),
                ("generation", models.PositiveIntegerField(default=0)),
                ("sso_subject", models.CharField(max_length=64, blank=True, db_index=True)),
                ("totp_sealed", models.TextField(blank=True)),
                ("totp_step", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", ID),
                ("name", models.CharField(max_length=64)),
                ("address", models.CharField(max_length=64)),
                ("at", models.DateTimeField(db_index=True, default=timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SignInRules",
            fields=[
                ("id", ID),
                ("requires_totp", models.BooleanField(default=False)),
            ],
            options={"verbose_name_plural": "sign-in rules"},
        ),
    ]
