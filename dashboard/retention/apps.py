from django.apps import AppConfig


class RetentionConfig(AppConfig):
    name = "dashboard.retention"

    def ready(self) -> None:
        from dashboard.retention import copies

        copies.clean_on_save()
