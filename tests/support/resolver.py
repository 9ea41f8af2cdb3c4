import socket


def script_resolver(monkeypatch, name, *answers):
    """Each look-up of `name` gets the next list of addresses. Gives those that are left."""
    real, left = socket.getaddrinfo, list(answers)

    def getaddrinfo(host, port, *args, **kwargs):
        assert host == name or host.startswith("127."), f"{host} is not on loopback"
        addresses = left.pop(0) if host == name else [host]
        return [each for address in addresses for each in real(address, port, *args, **kwargs)]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return left
