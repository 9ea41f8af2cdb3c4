from django.contrib.auth.views import LogoutView
from django.urls import path

from dashboard.accounts import views as accounts
from dashboard.alerts.views import alerts, destinations
from dashboard.devices.views import wheel
from dashboard.exports import views as exports
from dashboard.feed.views import detail, feed
from dashboard.fleet.views import devices, invitations, people
from dashboard.grants import views as grants
from dashboard.overview import views as summaries
from dashboard.rules.views import editing, files, freeze, overview, publishing
from dashboard.server import health

urlpatterns = [
    path("", feed.index, name="feed"),
    path("feed/activity/", feed.activity, name="activity"),
    path("feed/values/<slug:facet>/", feed.values, name="values"),
    path("feed/views/", feed.save_view, name="save-view"),
    path("feed/views/<int:pk>/remove/", feed.forget_view, name="forget-view"),
    path("actions/<slug:key>/", detail.action, name="action"),
    path("actions/<slug:key>/mark/", detail.mark, name="mark"),
    path("sessions/<slug:key>/", detail.session, name="session"),
    path("overview/", summaries.index, name="overview"),
    path("people/<path:email>/", summaries.person, name="person"),
    path("rules/activity/<str:id>/", summaries.rule, name="rule-activity"),
    path("alerts/", alerts.index, name="alerts"),
    path("alerts/<int:pk>/", alerts.detail, name="alert"),
    path("alerts/triage/", alerts.change, name="triage"),
    path("alerts/thresholds/", alerts.thresholds, name="thresholds"),
    path("export/", exports.download, name="export"),
    path("devices/", devices.index, name="devices"),
    path("devices/<uuid:pk>/", devices.detail, name="device"),
    path("devices/<uuid:pk>/revoke/", devices.revoke, name="revoke"),
    path("devices/<uuid:pk>/rotate/", devices.rotate, name="rotate"),
    path("devices/inventory/", devices.inventory, name="inventory"),
    path("devices/invite/", invitations.invite, name="invite"),
    path("devices/invitations/", invitations.index, name="invitations"),
    path("devices/invitations/<int:pk>/", invitations.arrival, name="arrival"),
    path("devices/invitations/<int:pk>/change/", invitations.change, name="change-invitation"),
    path("devices/people/", people.index, name="people"),
    path("devices/people/import/", people.upload, name="import-people"),
    path("devices/people/<uuid:pk>/", people.team, name="team"),
    path("install/<str:ticket>/<str:filename>", wheel, name="wheel"),
    path("privacy/", devices.privacy, name="privacy"),
    path("exceptions/", grants.index, name="requests"),
    path("exceptions/<slug:key>/", grants.detail, name="request"),
    path("exceptions/<slug:key>/answer/", grants.answer, name="answer"),
    path("rules/capture/", overview.capture, name="capture"),
    path("rules/", overview.index, name="rules"),
    path("rules/production/", overview.production, name="production"),
    path("rules/safeguards/", overview.safeguards, name="safeguards"),
    path("rules/profile/", overview.profile, name="profile"),
    path("rules/freeze/", freeze.switch, name="freeze"),
    path("rules/freeze/banner/", freeze.banner, name="banner"),
    path("rules/rollout/", overview.rollout, name="rollout"),
    path("rules/discard/", overview.discard, name="discard"),
    path("rules/upgrade/", overview.upgrade, name="upgrade"),
    path("rules/new/", editing.new, name="new-rule"),
    path("rules/edit/<slug:slug>/", editing.edit, name="rule"),
    path("rules/delete/<slug:slug>/", editing.delete, name="delete-rule"),
    path("rules/reset/<slug:slug>/", editing.reset, name="reset-rule"),
    path("rules/publish/", publishing.publish, name="publish"),
    path("rules/proposals/<int:pk>/", publishing.proposal, name="proposal"),
    path("rules/back-tests/", publishing.start_backtest, name="start-backtest"),
    path("rules/back-tests/<int:pk>/", publishing.advance_backtest, name="advance-backtest"),
    path("rules/policies/", overview.history, name="policies"),
    path("rules/policies/<int:version>/", publishing.policy, name="policy"),
    path("rules/policies/<int:version>/roll-back/", publishing.roll_back, name="roll-back"),
    path("rules/policies/<int:version>/export/", files.export, name="export-policy"),
    path("rules/settings-json/", files.settings_json, name="settings-json"),
    path("rules/import/", files.upload, name="import"),
    path("destinations/", destinations.index, name="destinations"),
    path("destinations/new/<slug:kind>/", destinations.new, name="new-destination"),
    path("destinations/<int:pk>/", destinations.edit, name="destination"),
    path("destinations/<int:pk>/test/", destinations.test, name="test-destination"),
    path("destinations/<int:pk>/remove/", destinations.remove, name="remove-destination"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("healthz", health.healthz, name="healthz"),
]
