"""Pages go through Django. The sockets and the devices' API go around its middleware."""

import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.settings")
pages = get_asgi_application()

from channels.security.websocket import WebsocketDenier  # noqa: E402
from channels.sessions import CookieMiddleware  # noqa: E402

from dashboard.api.routes import routes as api_routes  # noqa: E402
from dashboard.console.feed.consumer import FeedConsumer  # noqa: E402
from dashboard.console.feed.versions import VersionsConsumer  # noqa: E402

http_routes = [*api_routes, re_path("", pages)]
socket_routes = [
    path("live/", CookieMiddleware(FeedConsumer.as_asgi())),
    path("live/versions/", CookieMiddleware(VersionsConsumer.as_asgi())),
    re_path("", WebsocketDenier.as_asgi()),
]
application = ProtocolTypeRouter(
    {"http": URLRouter(http_routes), "websocket": URLRouter(socket_routes)}
)
