import json
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from hashlib import sha256

import pytest

from dashboard.compliance.forwarding.models import Forwarder
from dashboard.trail import log
from tests.support.fleet import call
from tests.support.network import free_port, serving, system_program
from tests.support.resolver import script_resolver
from tests.support.tls import certificate_in, self_signed
from tests.support.waiting import until

CONFIGURATION = """
global(workDirectory="{folder}" defaultNetstreamDriverCAFile="{client}"
       defaultNetstreamDriverCertFile="{pem}" defaultNetstreamDriverKeyFile="{pem}")
module(load="imtcp" streamDriver.name="gtls" streamDriver.mode="1" streamDriver.authMode="{mode}")
input(type="imtcp" address="127.0.0.1" port="{port}")
template(name="fields" type="string" string="%pri-text% %protocol-version% %msgid% %msg%\\n")
if $app-name == "hookwatch" then action(type="omfile" file="{folder}/received" template="fields")
"""


@pytest.fixture
def rsyslog(tmp_path, pem):
    program, client = system_program("rsyslogd"), self_signed(tmp_path / "client.pem")
    (tmp_path / "received").touch()

    @contextmanager
    def running(port, mode="anon"):
        configuration = CONFIGURATION.format(
            folder=tmp_path, pem=pem, client=client, port=port, mode=mode
        )
        (file := tmp_path / "rsyslog.conf").write_text(configuration)
        with serving(port, program, "-n", "-f", file, "-i", tmp_path / "pid"):
            yield

    return running


def received(folder, count):
    lines = until(
        lambda: len(found := (folder / "received").read_text().split("\n")[:-1]) >= count and found
    )
    return [(*line.split(" ", 3)[:3], json.loads(line.split(" ", 3)[3])) for line in lines]


def test_rsyslog_receives_everything_after_an_outage(rsyslog, add, laptop, forward, tmp_path):
    awkward = 'echo "a]\\\n<13>1 forged é"'
    laptop.store(*(call(f"echo {number}") for number in range(600)))
    laptop.store(call(awkward, verdict="blocked", rule="a-rule"), call("x" * 20_000))
    add("syslog", address=f"127.0.0.1:{(port := free_port())}")
    assert "refused" in forward().error

    with rsyslog(port):
        assert forward().error == ""
        messages = received(tmp_path, log.size())

    assert [record["metadata"]["sequence"] for *_, record in messages] == list(range(log.size()))
    *fields, record = messages[-3]
    assert (fields, record["resources"][0]["name"]) == (["audit.err", "1", "event"], awkward)
    assert messages[-2][3]["metadata"]["is_truncated"]


def test_a_receiver_that_wants_a_certificate_gets_nothing_lost(
    rsyslog, add, forward, tmp_path, sign_in
):
    add("syslog", address=f"127.0.0.1:{(port := free_port())}")
    with rsyslog(port, "x509/certvalid"):
        refused = forward()
        assert (refused.cursor, refused.failures) == (0, 1)
        assert "client certificate" in refused.error
        sent = {
            name: getattr(refused, name) for name in ("name", "address", "authority", "longest")
        }
        sign_in("admin").post(
            f"/forwarding/{refused.pk}/", sent | {"secret": (tmp_path / "client.pem").read_text()}
        )
        assert forward().error == ""
        assert len(received(tmp_path, log.size())) == log.size()


def test_it_goes_to_the_checked_address_and_only_to_the_pinned_certificate(
    rsyslog, add, forward, pem, tmp_path, monkeypatch
):
    left = script_resolver(monkeypatch, "siem.test", *[["127.0.0.1"]] * 3, ["127.0.0.2"])
    add("syslog", address=f"siem.test:{(port := free_port())}", authority="00" * 32)
    with rsyslog(port):
        assert "not the pinned one" in forward().error
        pin = sha256(ssl.PEM_cert_to_DER_cert(certificate_in(pem))).hexdigest()
        Forwarder.objects.update(authority=pin)
        assert (forward().error, left) == ("", [["127.0.0.2"]])
        assert len(received(tmp_path, log.size())) == log.size()


@pytest.mark.parametrize("is_polite", [False, True])
def test_a_receiver_that_hangs_up_unread_is_no_delivery(add, forward, pem, is_polite):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)

    def hang_up():
        with context.wrap_socket(listener.accept()[0], server_side=True) as connection:
            if is_polite:  # It sends TLS's own close first.
                connection.setblocking(False)
                with suppress(ssl.SSLError):
                    connection.unwrap()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        add("syslog", address=f"127.0.0.1:{listener.getsockname()[1]}")
        threading.Thread(target=hang_up).start()
        assert forward().cursor == 0
