from django.db import migrations, models

ID: "models.Field[int, int]" = models.BigAutoField(
    auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
)


class Migration(migrations.Migration):
    dependencies = [("rules", "0005_fallback")]

    operations = [
        migrations.CreateModel(
            name="DeletedRule",
            fields=[
                ("id", ID),
                ("slug", models.SlugField(max_length=64, unique=True)),
                ("definition", models.JSONField()),
                ("deleted_by", models.CharField(max_length=150)),
            ],
        ),
        migrations.AddField("draft", "imported", models.JSONField(default=list)),
    ]
