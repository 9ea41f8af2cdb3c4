from django.apps import AppConfig

from dashboard.core import failures


class AlertsConfig(AppConfig):
    name = "dashboard.alerts"

    def ready(self) -> None:
        failures.reported.connect(_raise_alert)


def _raise_alert(title: str, text: str, **kwargs: object) -> None:
    from dashboard.alerts.raising import report_failure  # It imports models.

    report_failure(title, text)
