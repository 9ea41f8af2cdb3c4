import pytest

from dashboard.activity import counts
from dashboard.activity.models import Action, Session
from dashboard.alerts import watching
from dashboard.alerts.models import Alert
from dashboard.compliance.exports import jobs
from dashboard.compliance.exports.models import Export
from dashboard.compliance.integrity import checking
from dashboard.compliance.retention import pruning
from dashboard.compliance.retention.models import Hold
from dashboard.ingest.storing import store_batches
from dashboard.proofs import checkpoint, pack
from dashboard.trail.models import Entry, Head
from tests.support.fleet import Laptop, call
from tests.support.history import jumble


@pytest.fixture
def years(laptop, travel, monkeypatch):
    monkeypatch.setattr(pruning, "ENTRIES_PER_BATCH", 3)
    other = Laptop("other@test.example", "desktop")
    travel("2090-01-01")
    laptop.store(call("january", verdict="blocked", rule="a-rule", session_id="old"), call("spans"))
    watching.review()
    travel("2090-02-01")
    other.store(call("february"))
    travel("2090-03-01")
    laptop.store(call("march"))
    travel("2091-01-01")
    laptop.store(call("spans", "PostToolUse"), call("kept"))
    travel("2091-06-01")


def kept():
    return list(Action.objects.order_by("id").values_list("summary", flat=True))


def test_what_is_older_than_400_days_goes_with_all_that_derives_from_it(years):
    assert pruning.is_due()
    assert pruning.prune() == Head.objects.get().first > 0
    assert not pruning.is_due()

    assert kept() == ["spans", "kept"]
    assert counts.known_values("person") == {"dev@test.example": 2}
    assert (Session.objects.count(), Alert.objects.count()) == (1, 0)
    assert checking.run().fault == ""


@pytest.mark.parametrize(
    ("period", "said"),
    [
        ([], "Pruned: what was logged up to 2090-03-01 00:00:00 UTC is gone"),
        (["--from", "2090-01", "--to", "2090-01"], "That is the whole of the period"),
        (["--from", "2090-06"], "Complete: it has every entry logged from 2090-06-01"),
    ],
)
def test_a_pack_verifies_afterwards_and_still_extends_an_older_one(years, make_pack, period, said):
    earlier = checkpoint.read(make_pack().files[pack.CHECKPOINT].decode())
    pruning.prune()
    assert said in make_pack(*period).verify(earlier)


def test_a_retry_brings_nothing_back(years, laptop):
    pruning.prune()
    store_batches([laptop.delivery([(1, b"{}"), (2, b"{}")])])
    assert Entry.objects.latest("seq").kind == "trail.pruned"


@pytest.mark.parametrize(
    ("hold", "oldest"),
    [
        ({}, "january"),
        ({"from": "1 Mar 2090"}, "march"),
        ({"person": "OTHER@test.example", "from": "2090"}, "february"),
        ({"from": "2090-02-01", "to": "2090-02-01"}, "february"),
    ],
)
def test_it_never_passes_the_oldest_entry_under_a_hold(years, sign_in, hold, oldest):
    admin = sign_in("admin")
    admin.post("/retention/holds/", {"reason": "A matter", **hold})
    pruning.prune()
    assert next(each for each in kept() if each != "spans") == oldest
    assert not pruning.is_due()

    admin.post(f"/retention/holds/{Hold.objects.get().pk}/release/")
    pruning.prune()
    assert kept() == ["spans", "kept"]


@pytest.mark.django_db(transaction=True)
def test_ingest_goes_on_between_batches_and_a_new_hold_stops_them(years, laptop, monkeypatch):
    def between(seconds):
        laptop.store(call("meanwhile"))
        Hold.objects.create(reason="Just in time")

    monkeypatch.setattr(pruning.time, "sleep", between)
    assert pruning.prune() == 3
    assert kept()[-1] == "meanwhile"
    assert checking.run().fault == ""


def test_an_admin_sets_the_time_and_that_is_logged(years, sign_in):
    assert (
        "greater than or equal to 1"
        in sign_in("admin").post("/retention/change/", {"days": 0}).text
    )
    sign_in("admin").post("/retention/change/", {"days": 470})
    pruning.prune()
    assert kept() == ["spans", "march", "kept"]
    assert Entry.objects.get(kind="retention.changed").read_body() == {
        "actor": "admin",
        "before": 400,
        "after": 470,
    }


@pytest.mark.django_db(transaction=True)
def test_a_jumble_that_is_cut_anywhere_still_passes_the_check(trail, monkeypatch, travel):
    jumble()
    travel("2091-01-01")
    monkeypatch.setattr(pruning, "ENTRIES_PER_BATCH", 97)
    faults = []
    monkeypatch.setattr(pruning.time, "sleep", lambda _: faults.append(checking.run().fault))
    pruning.prune()
    assert len(faults) > 3
    assert set(faults) == {""}
    assert kept() == []


def test_an_export_goes_with_the_first_of_its_entries_to_be_pruned(years):
    old, recent = (jobs.ask("jsonl", each, actor="a") for each in ({}, {"from": "2090-12-01"}))
    jobs.run()
    pruning.prune()
    assert dict(Export.objects.values_list("pk", "state")) == {old.pk: "pruned", recent.pk: "ready"}
    assert [old.folder.exists(), recent.folder.exists()] == [False, True]


@pytest.mark.django_db(transaction=True)
def test_an_erasures_masked_copy_does_not_outlive_its_original(laptop, travel, erase, make_pack):
    travel("2090-01-01")
    laptop.store(call("login swordfish-42 marlin-4242"))
    travel("2090-12-01")
    laptop.store(call("logout swordfish-42"))
    erase("swordfish-42")
    erase("marlin-4242")
    travel("2091-06-01")

    pruning.prune()

    assert kept() == ["logout [erased]"]
    assert not any(b"login" in bytes(each.body) for each in Entry.objects.all())
    assert checking.run().fault == ""
    assert "Complete" in make_pack("--from", "2090-06").verify()
