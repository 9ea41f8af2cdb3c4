import socketserver
from base64 import b64encode
from email import message_from_bytes, policy

import pytest

from dashboard.alerts import delivery
from dashboard.alerts.models import Alert, Destination, Message
from tests.support.resolver import script_resolver
from tests.support.threads import in_thread
from tests.support.tls import authority_in, issued, server_context


class Mailbox(socketserver.BaseRequestHandler):
    """It gives `server.answers[text]` to a command or a letter that holds that text."""

    def handle(self):
        if self.server.starts_secure:
            self.secure()
        self.lines = self.request.makefile("rb")
        self.say("220 ready")
        while line := self.lines.readline():
            if line.startswith(b"STARTTLS"):
                self.say("220 go on")
                self.secure()
            elif line.startswith(b"data"):
                self.say("354 go on")
                letter = b"".join(iter(self.lines.readline, b".\r\n"))
                if not (refusal := self.scripted(letter)):
                    self.server.letters.append(message_from_bytes(letter, policy=policy.default))
                self.say(refusal or "250 ok")
            else:
                usual = {b"ehlo": "250-hi\r\n250-STARTTLS\r\n250 AUTH PLAIN", b"AUTH": "235 ok"}
                self.say(self.scripted(line) or usual.get(line[:4], "250 ok"))

    def scripted(self, data):
        return next((said for text, said in self.server.answers.items() if text in data), "")

    def secure(self):
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        self.lines = self.request.makefile("rb")

    def say(self, text):
        self.request.sendall(f"{text}\r\n".encode())


@pytest.fixture
def mailbox(trail):
    with in_thread(socketserver.TCPServer(("127.0.0.1", 0), Mailbox)) as server:
        server.letters, server.answers, server.starts_secure = [], {}, False
        server.port = server.server_address[1]
        Destination.objects.create(
            name="Mail",
            kind="email",
            address=f"smtp+insecure://us%40er:p%2Fword@127.0.0.1:{server.port}",
            sender="hookwatch@test.example",
            recipients="gone@test.example, o'brien@test.example",
            alerts_from="high",
        )
        yield server


def queue(*titles):
    for title in titles:
        Message.objects.create(destination=Destination.objects.get(), title=title, text="rm é")


def received(mailbox):
    return [(each["To"].partition("@")[0], each["Subject"]) for each in mailbox.letters]


def states():
    return list(Message.objects.order_by("id").values_list("state", flat=True))


def test_a_letter_is_plain_text_whose_subject_adds_no_header(mailbox, deliver):
    mailbox.answers[b"quit"] = "garbled"
    queue("Hi\r\nBcc: c")
    deliver()

    assert [each["To"] for each in mailbox.letters] == ["gone@test.example", "o'brien@test.example"]
    letter = mailbox.letters[0]
    assert (letter["Bcc"], letter.get_content_type()) == (None, "text/plain")
    assert (letter.get_content().strip(), states()) == ("rm é", ["delivered"])


def test_a_refused_recipient_makes_nothing_repeat_or_wait(mailbox, deliver, sign_in):
    mailbox.answers[b"<gone@"] = "550 5.1.1 No such user"
    queue("first", "second")
    for _ in range(4):
        deliver()

    assert received(mailbox) == [("o'brien", "first"), ("o'brien", "second")]
    assert states() == ["partly delivered"] * 2
    said = "gone@test.example was refused: 550 5.1.1 No such user."
    assert sign_in("admin").get("/destinations/").text.count(said) == 3
    assert Alert.objects.get().text == said


def test_a_deferred_recipient_alone_is_tried_again_and_holds_up_no_one(mailbox, deliver):
    mailbox.answers[b"<gone@"] = "452 Mailbox full"
    queue("first", "second")
    for _ in range(4):
        deliver()
    assert received(mailbox) == [("o'brien", "first"), ("o'brien", "second")]
    assert Destination.objects.get().failures == 0

    Message.objects.filter(title="first").update(attempts=delivery.MAX_DEFERRALS)
    deliver()
    mailbox.answers.clear()
    deliver()
    assert received(mailbox)[2:] == [("gone", "second")]
    assert states() == ["partly delivered", "delivered"]


def test_a_letter_that_is_refused_for_its_text_is_given_up(mailbox, deliver):
    mailbox.answers[b"Subject: first"] = "554 That looks like malware"
    queue("first", "second")
    for _ in range(3):
        deliver()
    assert states() == ["refused", "delivered"]


@pytest.mark.parametrize(
    ("command", "answer", "said"),
    [
        (
            b"AUTH",
            "535 Not p/word, nor " + b64encode(b"\0us@er\0p/word").decode(),
            "[secret]. Check the user name",
        ),
        (b"mail FROM", "553 Not your address", "answered 553 Not your address. Check that it"),
        (b"rcpt TO", "530 Sign in first", "answered 530 Sign in first. It requires a sign-in"),
        (b"<o'brien@", "421 Closing", "answered 421 Closing. This is usually temporary"),
    ],
)
def test_a_refusal_of_everything_loses_and_repeats_nothing(mailbox, deliver, command, answer, said):
    mailbox.answers[command] = answer
    queue("first")
    deliver()
    error = Destination.objects.get().error
    assert said in error
    assert "p/word" not in error

    mailbox.answers.clear()
    deliver()
    assert received(mailbox) == [("gone", "first"), ("o'brien", "first")]


@pytest.mark.parametrize(
    ("scheme", "answers", "said"),
    [
        ("smtps", {}, "did not answer with TLS"),
        ("smtp", {b"ehlo": "250 hi"}, "does not offer STARTTLS"),
        ("smtp+insecure", {b"mail FROM": "HTTP/1.1 400"}, "did not answer with SMTP"),
    ],
)
def test_the_wrong_scheme_or_port_is_explained(mailbox, deliver, scheme, answers, said):
    destination, mailbox.answers = Destination.objects.get(), answers
    destination.address = f"{scheme}://127.0.0.1:{mailbox.port}"
    destination.save()
    queue("first")
    deliver()
    assert said in Destination.objects.get().error


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_it_goes_to_the_checked_address_and_wants_the_names_certificate(
    mailbox, deliver, scheme, tmp_path, monkeypatch
):
    pem = issued(tmp_path / "mail.pem", "Mail", "mail.test")
    (trusted := tmp_path / "authority.pem").write_text(authority_in(pem))
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
    left = script_resolver(monkeypatch, "mail.test", ["127.0.0.1"], ["127.0.0.1"], ["127.0.0.2"])
    destination = Destination.objects.get()
    destination.address = f"{scheme}://mail.test:{mailbox.port}"
    destination.save()
    mailbox.starts_secure = scheme == "smtps"
    queue("first")

    mailbox.tls = server_context(issued(tmp_path / "other.pem", "Other", "other.test"))
    deliver()
    assert "issued for another host name" in Message.objects.get().error
    mailbox.tls = server_context(pem)
    deliver()
    assert (states(), left) == (["delivered"], [["127.0.0.2"]])
