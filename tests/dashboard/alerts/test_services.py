import json
import re
import socketserver
import threading
from email import message_from_bytes, policy
from ipaddress import ip_network

import pytest

from dashboard.alerts import services
from dashboard.alerts.addresses import is_permitted
from dashboard.alerts.models import Destination, Message

HOSTILE = (
    "<!channel> <@U1> @here <at>all</at> <https://bad.example|Sign in> "
    "[Sign in](https://bad.example) &lt;at&gt; a\u202eb"
)
WORKFLOW = (
    "https://prod-1.westus.logic.azure.com:443/workflows/0a1b/triggers/manual/paths/invoke"
    "?api-version=2016-06-01&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=made-up"
)


@pytest.mark.parametrize(
    "address",
    """10.1.2.3 172.16.0.1 192.168.1.1 127.0.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 ::
    fe80::1 fd00::1 fec0::1 ::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203::""".split(),
)
def test_a_private_address_needs_the_operators_word(address):
    assert not is_permitted(address, [ip_network("10.9.0.0/16")])
    assert is_permitted(address, [ip_network("0.0.0.0/0"), ip_network("::/0")])


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800::1", "::ffff:93.184.215.14"])
def test_a_public_address_needs_none(address):
    assert is_permitted(address, [])


@pytest.mark.parametrize("kind", ["slack", "teams", "email"])
def test_event_text_mentions_no_one_and_makes_no_link(kind, settings):
    settings.PUBLIC_URL = "https://hookwatch.example"

    sent = " ".join(services.compose(kind, Message(title=HOSTILE, text=HOSTILE, path="/a/")))

    assert re.findall(r"https://[\w.]+", sent) == ["https://hookwatch.example"]
    assert not re.search(r"<[!@ah]|@\w|in\]\(|&lt;at|\u202e", sent)
    assert "<" not in sent or kind != "slack"


def test_a_teams_card_has_no_mentions_and_its_address_names_no_file():
    teams = Destination(kind="teams", address=f"{WORKFLOW}&template=/dev/null&redirect=yes")
    title, body = services.compose("teams", Message(title="A block", text=HOSTILE))

    service = services.service_of(teams)
    card = service.gen_payload(body, title)["attachments"][0]["content"]

    assert (service.host, service.signature) == ("prod-1.westus.logic.azure.com", "made-up")
    assert not service.redirects
    assert [block["text"] for block in card["body"]] == [title, body]
    assert "mention" not in json.dumps(card)


def test_a_webhook_gets_its_own_query_and_login(receiver):
    address = receiver.url.replace("//", "//us%40er:pw@") + "?a=b%20c&method=GET"

    services.send(Destination(kind="webhook", address=address), Message(title="T", text="a < b"))

    (request,) = receiver.requests
    assert request["path"] == "/hooks/the-secret-part?a=b+c&method=GET"
    assert request["Authorization"] == "Basic dXNAZXI6cHc="
    assert request["body"] == {"version": "1.0", "title": "T", "message": "a < b", "type": "info"}


class Mailbox(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                letter = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.letters.append(message_from_bytes(letter, policy=policy.default))
            self.wfile.write(b"250 ok\r\n")


def test_an_email_is_plain_text_whose_subject_adds_no_header():
    with socketserver.TCPServer(("127.0.0.1", 0), Mailbox) as server:
        server.letters, server.timeout = [], 30
        thread = threading.Thread(target=server.handle_request)
        thread.start()
        destination = Destination(
            kind="email",
            address=f"smtp+insecure://127.0.0.1:{server.server_address[1]}",
            sender="hookwatch@test.example",
            recipients="a@test.example, b@test.example",
        )
        services.send(destination, Message(title="Hi\r\nBcc: c", text="rm é"))
        thread.join()

    assert [letter["To"] for letter in server.letters] == ["a@test.example", "b@test.example"]
    letter = server.letters[0]
    assert (letter["Bcc"], letter.get_content_type()) == (None, "text/plain")
    assert letter.get_content().strip() == "rm é"
