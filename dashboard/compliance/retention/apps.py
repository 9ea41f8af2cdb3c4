from django.apps import AppConfig


class RetentionConfig(AppConfig):
    name = "dashboard.compliance.retention"

    def ready(self) -> None:
        from dashboard.compliance.retention import copies

        copies.clean_on_save()
