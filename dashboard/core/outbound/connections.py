"""Whom the server trusts, and where it may connect: public addresses, and named private ones."""

import socket
import ssl
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import truststore
from django.conf import settings

NAT64 = IPv6Network("64:ff9b::/96")


class Forbidden(Exception):
    """The host resolves to an address that the server may not connect to."""


def is_permitted(address: str, private: Iterable[IPv4Network | IPv6Network]) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):  # It may wrap an IPv4 address.
        translated = IPv4Address(ip.packed[-4:]) if ip in NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    is_local = ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False)
    return (ip.is_global and not is_local) or any(ip in network for network in private)


def checked_addresses(host: str) -> list[str]:
    """Resolve and check a host. Connect to these addresses, as DNS may answer differently later.

    Raises `OSError` if the name cannot be looked up.
    """
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(address) for *_, (address, *_) in found))
    for address in addresses:
        if not is_permitted(address, settings.PRIVATE_DESTINATIONS):
            raise Forbidden(
                f"{address} is not a public address. The server's operator can permit it in "
                "HOOKWATCH_PRIVATE_DESTINATIONS."
            )
    return addresses


def connect(host: str, port: int, timeout: float) -> socket.socket:
    """Connect to the first of the host's checked addresses that answers."""
    *others, last = checked_addresses(host)
    for address in others:
        with suppress(OSError):
            return socket.create_connection((address, port), timeout)
    return socket.create_connection((last, port), timeout)


def client_context(authority: str = "") -> ssl.SSLContext:
    """Trust the authorities in the given PEM, or else the operating system's.

    `ssl.create_default_context` is not used, because since Python 3.13 it refuses certificates
    that lack optional extensions. Many private authorities issue those, and curl accepts them.
    """
    if not authority:
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # It may be an intermediate one.
    context.load_verify_locations(cadata=authority)
    return context
