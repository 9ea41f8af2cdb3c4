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


class Mask(models.Model):
    """A keyed hash of one spelling of an erased secret, used to mask it in later text."""

    start = models.BinaryField()  # Its first few bytes, which say where to look.
    length = models.PositiveIntegerField()
    opening = models.CharField(max_length=32)  # Keyed hashes of its start, and of all of it.
    whole = models.CharField(max_length=32)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"a mask until {self.until}"
