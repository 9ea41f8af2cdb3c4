"""Which certificates a device accepts from its server."""

import os
import ssl
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import pytest
import truststore
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.installs import python_of
from tests.support.server import CHECKOUT

PEM = serialization.Encoding.PEM
ASK = """
import sys
from collector.device.api import Server, ServerError
try:
    Server(sys.argv[1], ca_file=sys.argv[2]).report({})
except ServerError as error:
    print(error.status or error)
"""


def certificate(name, extension, key, issuer, issuer_key):
    """With no key usage and no key identifiers, as a hand-made authority often issues them."""
    now, day = datetime.now(UTC), timedelta(days=1)
    subject, issuer = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (name, issuer))
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), 1, now - day, now + day)
    signed = builder.add_extension(extension, critical=False).sign(issuer_key, hashes.SHA256())
    return signed.public_bytes(PEM)


@pytest.fixture
def files(tmp_path, gateway):
    """The gateway serves https, with a certificate from an intermediate of a private root."""
    root, middle, own = (ec.generate_private_key(ec.SECP256R1()) for _ in range(3))
    authority = x509.BasicConstraints(True, None)
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    made = {
        "root": certificate("root", authority, root, "root", root),
        "middle": certificate("middle", authority, middle, "root", root),
        "stranger": certificate("root", authority, own, "root", own),
    }
    key = own.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    made["server"] = certificate("server", address, own, "middle", middle) + made["middle"] + key
    for name, data in made.items():
        (tmp_path / name).write_bytes(data)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server")
    gateway.socket = context.wrap_socket(gateway.socket, server_side=True)
    gateway.refuse = lambda path, body: (418, {}, {})
    return tmp_path


@pytest.fixture(scope="module", params=["3.11", "3.13"])
def python(request):
    return python_of(request.param)


@pytest.fixture
def ask(python, files, gateway):
    path = os.pathsep.join(map(str, (CHECKOUT, Path(truststore.__file__).parents[1])))

    def ask(ca_file="", host="127.0.0.1", **env):
        url = f"https://{host}:{gateway.server_port}"
        command = [python, "-B", "-c", ASK, url, ca_file]
        return subprocess.check_output(command, env={"PYTHONPATH": path, **env}, text=True).strip()

    return ask


def test_it_accepts_a_private_root_or_intermediate_that_is_named(ask, files):
    assert (ask(files / "root"), ask(files / "middle")) == ("418", "418")


@pytest.mark.skipif(sys.platform != "linux", reason="only OpenSSL's store can be pointed elsewhere")
def test_it_accepts_a_private_root_in_the_systems_store(ask, files):
    assert ask(SSL_CERT_FILE=str(files / "root")) == "418"


def test_it_refuses_another_authority_or_name_and_says_what_to_do(ask, files):
    for said in (ask(), ask(files / "stranger"), ask(files / "root", host="localhost")):
        assert "is not trusted" in said
        assert said.endswith("or enrol with --ca-file FILE.")
