import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dashboard.alerts import delivery
from dashboard.alerts.models import Alert, Destination, Message
from dashboard.core.outbound.errors import DeliveryError
from tests.support.resolver import script_resolver
from tests.support.threads import in_thread
from tests.support.tls import authority_in, issued, server_context

PATH = "/workflows/0a1b/triggers/manual/paths/invoke?api-version=1&sp=%2Frun&sig=made-up"


class Hook(BaseHTTPRequestHandler):
    """It answers with the status that a message's text names. It can also play a proxy."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Host"]))
        text = body.get("message", "")
        self.send_response(int(text) if text.isdecimal() else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def do_CONNECT(self):
        self.server.requests.append((self.path, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        with self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            Hook(tunnel, self.client_address, self.server)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hook(trail, tmp_path, monkeypatch):
    for name in [each for each in os.environ if each.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    pem = issued(tmp_path / "hook.pem", "Hook", "hook.test")
    (trusted := tmp_path / "authority.pem").write_text(authority_in(pem))
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
    server = HTTPServer(("127.0.0.1", 0), Hook)
    server.requests, server.tls = [], server_context(pem)
    with in_thread(server):
        yield server


def send(address, kind="webhook", text="text"):
    destination = Destination(kind=kind, address=address)
    if failure := delivery.attempt(delivery.Claim(destination, Message(title="Title", text=text))):
        raise failure


@pytest.mark.parametrize(
    ("kind", "scheme"),
    [("slack", "https"), ("teams", "https"), ("webhook", "https"), ("webhook", "http")],
)
def test_it_connects_to_the_address_that_it_checked(hook, monkeypatch, kind, scheme):
    if scheme == "https":
        hook.socket = hook.tls.wrap_socket(hook.socket, server_side=True)
    script_resolver(monkeypatch, "hook.test", ["127.0.0.1"], ["127.0.0.1", "127.0.0.2"])
    host = f"hook.test:{hook.server_port}"

    send(f"{scheme}://{host}{PATH}", kind)
    with pytest.raises(DeliveryError, match=r"127\.0\.0\.2 is not a public address"):
        send(f"{scheme}://{host}{PATH}", kind)

    assert hook.requests == [(PATH, host)]


@pytest.mark.parametrize("status", ["301", "302", "307", "308"])
def test_it_follows_no_redirect(hook, status):
    with pytest.raises(DeliveryError, match=f"answered {status}"):
        send(f"http://127.0.0.1:{hook.server_port}/", text=status)
    assert len(hook.requests) == 1


def test_a_proxy_is_given_the_checked_address_unless_a_certificate_proves_the_name(
    hook, monkeypatch
):
    monkeypatch.setenv("all_proxy", f"http://me:pw@127.0.0.1:{hook.server_port}")
    script_resolver(monkeypatch, "hook.test", ["127.0.0.1"], ["127.0.0.1"])

    send("http://hook.test/a")
    send("https://hook.test/b")

    assert hook.requests == [
        ("http://127.0.0.1/a", "hook.test"),
        ("hook.test:443", "Basic bWU6cHc="),
        ("/b", "hook.test"),
    ]


@pytest.mark.parametrize(("status", "state"), [("403", "refused"), ("500", "waiting")])
def test_a_message_that_alone_is_turned_away_holds_up_no_other(hook, deliver, status, state):
    address = f"http://127.0.0.1:{hook.server_port}/"
    own = Destination.objects.create(name="Hook", kind="webhook", address=address, alerts_from="")
    for text in (status, "second"):
        Message.objects.create(destination=own, title="Title", text=text)

    for _ in range(3):
        deliver()

    assert list(Message.objects.order_by("id").values_list("state", flat=True)) == [
        state,
        "delivered",
    ]
    assert Destination.objects.get().failures == 0
    assert Alert.objects.filter(title="Hook refused a message").exists() == (state == "refused")


def test_nothing_is_given_up_while_every_message_is_turned_away(hook, deliver):
    address = f"http://127.0.0.1:{hook.server_port}/"
    own = Destination.objects.create(name="Hook", kind="webhook", address=address)
    for text in ("404", "404"):
        Message.objects.create(destination=own, title="Title", text=text)
    for _ in range(6):
        deliver()
    assert set(Message.objects.values_list("state", flat=True)) == {"waiting"}
