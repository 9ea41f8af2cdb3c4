from asgiref.sync import async_to_sync
from channels.testing import WebsocketCommunicator
from django.conf import settings

from dashboard.asgi import application


def cookie_of(client):
    cookie = client.cookies.get(settings.SESSION_COOKIE_NAME)
    return cookie.OutputString(attrs=[]) if cookie else ""


def socket(cookie, origin="http://localhost:8000", path="/live/"):
    headers = {"host": "localhost:8000", "origin": origin, "cookie": cookie}
    pairs = [(name.encode(), value.encode()) for name, value in headers.items() if value]
    return WebsocketCommunicator(application, path, pairs)


@async_to_sync
async def connects(*arguments, **options):
    communicator = socket(*arguments, **options)
    accepted, _ = await communicator.connect(30)
    await communicator.disconnect(timeout=30)
    return accepted
