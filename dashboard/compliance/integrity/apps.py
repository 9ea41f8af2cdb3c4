from django.apps import AppConfig


class IntegrityConfig(AppConfig):
    name = "dashboard.compliance.integrity"
    label = "compliance"  # Tables, migrations and backups go by the label.
