from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0005_fallback"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=64, unique=True)),
                ("definition", models.JSONField()),
                ("deleted_by", models.CharField(max_length=150)),
            ],
        ),
        migrations.AddField(
            model_name="draft",
            name="imported",
            field=models.JSONField(default=list),
        ),
    ]
