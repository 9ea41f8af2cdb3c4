from django.db import models

from dashboard.devices.models import Device


class Receipt(models.Model):
    """The counters of one spool epoch that are in the trail. Never pruned or erased."""

    device = models.ForeignKey(Device, models.PROTECT)
    epoch = models.CharField(max_length=32)
    ranges = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["device", "epoch"], name="one_receipt")]

    def __str__(self) -> str:
        return f"{self.device} {self.epoch}"
