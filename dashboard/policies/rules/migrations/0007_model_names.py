from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0006_deleted_rules"),
    ]

    # Two models are renamed and keep their tables, so the database does not change.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Rule", "DraftRule"),
                migrations.AlterModelTable("DraftRule", "rules_rule"),
                migrations.AlterModelOptions(
                    "DraftRule", {"ordering": ["id"], "verbose_name": "rule"}
                ),
                migrations.RenameModel("Policy", "PublishedPolicy"),
                migrations.AlterModelTable("PublishedPolicy", "rules_policy"),
                migrations.AlterModelOptions(
                    "PublishedPolicy",
                    {
                        "get_latest_by": "version",
                        "ordering": ["-version"],
                        "verbose_name": "policy",
                        "verbose_name_plural": "policies",
                    },
                ),
            ]
        ),
    ]
