from dashboard.trail.models import Action, Change
from tests.support.fleet import call


def by(actor):
    changes = Change.objects.filter(actor=actor).order_by("entry")
    return [(each.kind, each.entry.read_body()) for each in changes]


def test_searches_and_views_are_logged_once_and_stay_out_of_the_feed(laptop, sign_in):
    laptop.store(call("ls"))
    client, action = sign_in("auditor"), Action.objects.get()
    paths = [action.get_absolute_url(), f"/sessions/{action.session}/", "/people/dev@test.example/"]
    for path in 2 * ["/", "/?q=<b>ls&verdict=Allowed", "/?verdict=maybe", "/actions/none/", *paths]:
        client.get(path)

    assert by("auditor") == [
        ("trail.searched", {"actor": "auditor", "filters": {"q": "<b>ls", "verdict": ["allowed"]}}),
        *(("trail.viewed", {"actor": "auditor", "path": path}) for path in paths),
    ]
    assert Action.objects.count() == 1
    shown = client.get("/audit-log/", {"about": "Searches and views", "actor": "AUDITOR"}).text
    assert "&lt;b&gt;ls" in shown
    assert "device.enrolled" not in shown


def test_it_pages_through_every_change_once(laptop, sign_in):
    client = sign_in("auditor")
    for number in range(60):
        client.get("/", {"q": f"word {number}"})
    first = client.get("/audit-log/").context
    second = client.get("/audit-log/", {"before": first["older"]}).context
    seen = [change.pk for page in (first, second) for change, _ in page["rows"]]
    assert seen == list(Change.objects.order_by("-entry").values_list("pk", flat=True))
    assert second["older"] is None
