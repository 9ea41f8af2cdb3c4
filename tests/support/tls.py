import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def self_signed(file):
    """A certificate for 127.0.0.1 and its key, in one file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={file.stem}")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    day = timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.BasicConstraints(True, None), critical=True)
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    file.write_bytes(certificate.public_bytes(pem) + private)
    return file


def certificate_in(file):
    return "".join(file.read_text().partition("-----END CERTIFICATE-----\n")[:2])


def issued(file, common_name, *hosts):
    """A server's certificate, its key and then its authority's, as in Splunk's server.pem.

    Neither has the extensions on which Python 3.13 insists. The authority is the same each time.
    """
    authority_key, now = ec.derive_private_key(7, ec.SECP256R1()), datetime.now(UTC)
    issuer, day = x509.Name.from_rfc4514_string("CN=CommonCA"), timedelta(days=1)
    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM

    def certificate(name, key, extension):
        serial = x509.random_serial_number()
        builder = x509.CertificateBuilder(
            issuer, name, key.public_key(), serial, now - day, now + day
        )
        builder = builder.add_extension(extension, critical=False) if extension else builder
        return builder.sign(authority_key, hashes.SHA256()).public_bytes(pem)

    names = x509.SubjectAlternativeName(list(map(x509.DNSName, hosts))) if hosts else None
    file.write_bytes(
        certificate(x509.Name.from_rfc4514_string(f"CN={common_name}"), key, names)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        + certificate(issuer, authority_key, x509.BasicConstraints(True, None))
    )
    return file


def authority_in(file):
    return file.read_text().rpartition("-----END PRIVATE KEY-----\n")[2]


def server_context(file):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context
