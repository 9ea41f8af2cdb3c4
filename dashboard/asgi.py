"""Pages go through Django. The sockets and the devices' API go around its middleware."""

import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.settings")
pages = get_asgi_application()

from channels.security.websocket import WebsocketDenier  # noqa: E402
from channels.sessions import CookieMiddleware  # noqa: E402

from dashboard.api.devices import invitation, policy, report, wheel  # noqa: E402
from dashboard.api.enrolment import enroll, token  # noqa: E402
from dashboard.api.events import events  # noqa: E402
from dashboard.api.requests import ask  # noqa: E402
from dashboard.api.trail import trail  # noqa: E402
from dashboard.console.feed.consumer import FeedConsumer  # noqa: E402
from dashboard.console.feed.pulse import PulseConsumer  # noqa: E402

http_routes = [
    path("api/v1/enroll", enroll),
    re_path(r"^api/v1/events/(?P<epoch>[0-9a-f]{32})$", events),
    path("api/v1/report", report),
    path("api/v1/policy", policy),
    path("api/v1/invitation", invitation),
    path("api/v1/wheel", wheel),
    path("api/v1/token", token),
    path("api/v1/requests", ask),
    path("api/v1/trail", trail),
    re_path("", pages),
]
socket_routes = [
    path("live/", CookieMiddleware(FeedConsumer.as_asgi())),
    path("live/pulse/", CookieMiddleware(PulseConsumer.as_asgi())),
    re_path("", WebsocketDenier.as_asgi()),
]
application = ProtocolTypeRouter(
    {"http": URLRouter(http_routes), "websocket": URLRouter(socket_routes)}
)
