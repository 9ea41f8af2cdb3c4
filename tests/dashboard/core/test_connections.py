"""Each failure is met on a real socket, through our own client and through requests."""

import socket
import socketserver
import ssl
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_network

import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from dashboard.core.outbound.connections import client_context
from dashboard.core.outbound.errors import explain_error, explain_http_status
from dashboard.core.outbound.http import post
from tests.support.network import free_port
from tests.support.threads import in_thread
from tests.support.tls import authority_in, issued, self_signed, server_context


@pytest.fixture(params=["post", "requests"])
def explanation(request, settings, monkeypatch, tmp_path):
    settings.PRIVATE_DESTINATIONS = [ip_network("127.0.0.1")]
    monkeypatch.setenv("no_proxy", "*")

    def explanation(url, trusted=None, timeout=10):
        trusted, url = trusted or self_signed(tmp_path / "unrelated.pem"), f"{url}/the-secret-part"
        try:
            if request.param == "requests":
                requests.post(url, timeout=timeout, verify=str(trusted))
            else:
                context = client_context()
                context.load_verify_locations(trusted)
                post(url, b"", {}, timeout=timeout, tls=context)
        except OSError as error:
            said = explain_error(error, "the host")
        assert "the-secret-part" not in said
        assert "_ssl.c" not in said
        return said

    return explanation


@contextmanager
def listening(talk):
    def handle(connection, *_):
        with suppress(OSError):
            talk(connection)

    with in_thread(socketserver.TCPServer(("127.0.0.1", 0), handle)) as server:
        yield f"127.0.0.1:{server.server_address[1]}"


def answering(data):
    def talk(connection):
        connection.recv(65536)
        connection.sendall(data)

    return listening(talk)


def with_tls(context):
    def talk(connection):
        with connection.dup() as plain:
            with suppress(ssl.SSLError):
                context.wrap_socket(connection, server_side=True).close()
            while plain.recv(65536):  # Closing with unread data would replace the alert by a reset.
                pass

    return listening(talk)


def valid_for(file, first_day, last_day):
    data, now = self_signed(file).read_bytes(), datetime.now(UTC)
    old, key = x509.load_pem_x509_certificate(data), serialization.load_pem_private_key(data, None)
    dates = now + timedelta(first_day), now + timedelta(last_day)
    builder = x509.CertificateBuilder(
        old.issuer, old.subject, key.public_key(), 1, *dates, list(old.extensions)
    )
    new = builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    file.write_bytes(data.replace(old.public_bytes(serialization.Encoding.PEM), new))
    return file


def test_a_closed_port(explanation):
    assert explanation(f"https://127.0.0.1:{free_port()}") == (
        "the host refused the connection. Check the port, and that the service is running."
    )


@pytest.mark.parametrize(
    ("code", "said"),
    [(socket.EAI_NONAME, "not found in DNS"), (socket.EAI_AGAIN, "did not answer")],
)
def test_a_name_that_cannot_be_looked_up(explanation, monkeypatch, code, said):
    def fail(*arguments, **options):
        raise socket.gaierror(code, "From the resolver")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    assert said in explanation("https://siem.test")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_server_that_never_answers(explanation, scheme):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"
        assert "did not answer in time" in explanation(url, timeout=0.1)


@pytest.mark.parametrize(
    ("scheme", "answer", "said"),
    [
        ("https", b"HTTP/1.1 400 Bad Request\r\n\r\n", "did not answer with TLS"),
        ("https", b"", "closed the connection early"),
        ("http", b"", "closed the connection early"),
        ("http", b"220 mail ready\r\n", "did not answer with valid HTTP"),
        # TLS's fatal alerts protocol_version, handshake_failure, unknown_ca and internal_error.
        ("https", b"\x15\x03\x01\x00\x02\x02\x46", "Enable TLS 1.2"),
        ("https", b"\x15\x03\x03\x00\x02\x02\x28", "refused the TLS handshake"),
        ("https", b"\x15\x03\x03\x00\x02\x02\x30", "rejected Hookwatch's client certificate"),
        ("https", b"\x15\x03\x03\x00\x02\x02\x50", "The TLS connection to the host failed"),
    ],
)
def test_a_server_that_answers_otherwise(explanation, scheme, answer, said):
    with answering(answer) as address:
        assert said in explanation(f"{scheme}://{address}")


def test_each_fault_in_a_certificate(explanation, tmp_path):
    named = issued(tmp_path / "named.pem", "Other", "other.test")
    (authority := tmp_path / "authority.pem").write_text(authority_in(named))
    expired, early = valid_for(tmp_path / "a.pem", -9, -2), valid_for(tmp_path / "b.pem", 2, 9)
    for pem, trusted, said in [
        (self_signed(tmp_path / "own.pem"), None, "is self-signed. Add its certificate authority"),
        (named, None, "is from an unknown authority"),
        (named, authority, "was issued for another host name"),
        (expired, expired, "has expired"),
        (early, early, "is not valid yet"),
    ]:
        with with_tls(server_context(pem)) as address:
            assert said in explanation(f"https://{address}", trusted)


def test_a_server_that_wants_a_client_certificate(explanation, tmp_path):
    context = server_context(pem := self_signed(tmp_path / "own.pem"))
    context.verify_mode = ssl.CERT_REQUIRED
    with with_tls(context) as address:
        assert "the host requires a client certificate" in explanation(f"https://{address}", pem)


def test_a_proxy_that_is_down(explanation, monkeypatch):
    monkeypatch.setenv("no_proxy", "other.test")
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{free_port()}")
    assert "The proxy could not be reached" in explanation(f"https://127.0.0.1:{free_port()}")


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (302, "302 Found. Redirects are not followed"),
        (403, "403 Forbidden. Check that the token"),
        (404, "404 Not Found. Check the address"),
        (429, "429 Too Many Requests. It is busy"),
        (599, "599. The fault is on its side"),
        (499, "499. Check the address and its logs"),
    ],
)
def test_an_http_status(status, said):
    assert explain_http_status(status, "the host").startswith(f"the host answered {said}")
