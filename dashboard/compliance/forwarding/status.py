from dashboard.alerts.status import Backlog, DeliveryStatus
from dashboard.compliance.forwarding.models import Forwarder
from dashboard.core.files import is_locked
from dashboard.trail import log
from dashboard.trail.models import Entry

LOCK = "forwarding"  # The process that sends holds the lock of this name.


def forwarder_statuses() -> list[DeliveryStatus]:
    return [
        DeliveryStatus(each, backlog_of(each), is_locked(LOCK)) for each in Forwarder.objects.all()
    ]


def backlog_of(forwarder: Forwarder) -> Backlog:
    oldest = Entry.objects.filter(seq__gte=forwarder.cursor).order_by("seq").only("at").first()
    return Backlog(log.size() - oldest.seq, oldest.logged_at) if oldest else Backlog()
