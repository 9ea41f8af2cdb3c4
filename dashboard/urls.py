from django.contrib.auth.views import LogoutView
from django.urls import path

from dashboard.accounts import views as accounts
from dashboard.devices import views as devices
from dashboard.exports import views as exports
from dashboard.feed import views as feed
from dashboard.rules import views as rules
from dashboard.server import health

urlpatterns = [
    path("", feed.index, name="feed"),
    path("actions/<slug:key>/", feed.detail, name="action"),
    path("export/", exports.download, name="export"),
    path("devices/", devices.index, name="devices"),
    path("devices/invite/", devices.invite, name="invite"),
    path("devices/invitations/<int:pk>/", devices.arrival, name="arrival"),
    path("devices/<uuid:pk>/revoke/", devices.revoke, name="revoke"),
    path("install/<str:ticket>/<str:filename>", devices.wheel, name="wheel"),
    path("rules/", rules.index, name="rules"),
    path("rules/new/", rules.edit, name="new-rule"),
    path("rules/production/", rules.production, name="production"),
    path("rules/publish/", rules.publish, name="publish"),
    path("rules/discard/", rules.discard, name="discard"),
    path("rules/edit/<slug:slug>/", rules.edit, name="rule"),
    path("rules/delete/<slug:slug>/", rules.delete, name="delete-rule"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("healthz", health.healthz, name="healthz"),
]
