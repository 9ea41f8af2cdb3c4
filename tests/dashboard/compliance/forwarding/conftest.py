from ipaddress import ip_network

import pytest

from dashboard.compliance.forwarding import sending
from dashboard.compliance.forwarding.models import Forwarder
from tests.support.tls import certificate_in, self_signed


@pytest.fixture
def pem(tmp_path):
    return self_signed(tmp_path / "siem.pem")


@pytest.fixture
def add(sign_in, settings, pem):
    settings.PRIVATE_DESTINATIONS = [ip_network("127.0.0.1")]

    def add(kind, **sent):
        usual = {
            "name": "SIEM",
            "authority": certificate_in(pem),
            "longest": 8096,
            "with_history": "on",
        }
        return sign_in("admin").post(f"/forwarding/new/{kind}/", usual | sent)

    return add


@pytest.fixture
def forward():
    """Send until all is sent or something fails."""

    def forward():
        while batch := sending.next_batch(Forwarder.objects.get()):
            sending.settle(batch, failure := sending.attempt(batch))
            if failure:
                break
        return Forwarder.objects.get()

    return forward
