"""Whom the server trusts when it connects to another."""

import ssl

import truststore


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
