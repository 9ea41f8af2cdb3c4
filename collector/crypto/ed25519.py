"""Check an Ed25519 signature, as RFC 8032 section 5.1 describes.

A device's copy of the code must run on whichever Python is left after an upgrade, and a compiled
library is built for one version. Checking involves no secret, so it need not take constant time.
The server signs with `cryptography`, and the tests compare this with it.
"""

from hashlib import sha512
from typing import NamedTuple

PRIME = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, PRIME) % PRIME


class Point(NamedTuple):
    """Extended coordinates: the point is (x / z, y / z), and t is x * y / z."""

    x: int
    y: int
    z: int
    t: int


def is_signed(message: bytes, signature: bytes, public_key: bytes) -> bool:
    if len(signature) != 64 or len(public_key) != 32 or not (key := _decoded(public_key)):
        return False
    r, s = signature[:32], int.from_bytes(signature[32:], "little")
    k = int.from_bytes(sha512(r + public_key + message).digest(), "little") % ORDER
    minus_key = key._replace(x=-key.x, t=-key.t)
    return s < ORDER and _encoded(_sum(_multiple(s, _BASE), _multiple(k, minus_key))) == r


def _sum(p: Point, q: Point) -> Point:
    a, b = (p.y - p.x) * (q.y - q.x) % PRIME, (p.y + p.x) * (q.y + q.x) % PRIME
    c, d = 2 * D * p.t * q.t % PRIME, 2 * p.z * q.z % PRIME
    e, f, g, h = b - a, d - c, d + c, b + a
    return Point(e * f % PRIME, g * h % PRIME, f * g % PRIME, e * h % PRIME)


def _multiple(times: int, point: Point) -> Point:
    total = Point(0, 1, 1, 0)
    for bit in f"{times:b}":
        total = _sum(total, total)
        if bit == "1":
            total = _sum(total, point)
    return total


def _encoded(point: Point) -> bytes:
    inverse = pow(point.z, -1, PRIME)
    x, y = point.x * inverse % PRIME, point.y * inverse % PRIME
    return (y | (x & 1) << 255).to_bytes(32, "little")


def _decoded(data: bytes) -> Point | None:
    is_odd, y = divmod(int.from_bytes(data, "little"), 2**255)
    square = (y * y - 1) * pow(D * y * y + 1, -1, PRIME) % PRIME
    x = pow(square, (PRIME + 3) // 8, PRIME)
    if x * x % PRIME != square:
        x = x * pow(2, (PRIME - 1) // 4, PRIME) % PRIME
    if y >= PRIME or x * x % PRIME != square or (is_odd and not x):
        return None
    return _point(x if x % 2 == is_odd else PRIME - x, y)


def _point(x: int, y: int) -> Point:
    return Point(x, y, 1, x * y % PRIME)


_BASE = _point(
    15112221349535400772501151409588531511454012693041857206046113283949847762202,
    4 * pow(5, -1, PRIME) % PRIME,
)
