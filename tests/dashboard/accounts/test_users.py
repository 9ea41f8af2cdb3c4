import pytest
from django.test import Client

from dashboard.accounts import sso
from dashboard.accounts.models import User
from dashboard.environment import Oidc
from dashboard.trail.models import Entry

PASSWORD = "a long test phrase"
GROUPS = {"admin": {"security"}, "auditor": {"audit", "legal"}}
OIDC = Oidc("", "", "", "", "groups", GROUPS, {role: set() for role in GROUPS})


def test_an_admin_adds_changes_removes_and_brings_back_a_user(sign_in):
    admin, sam = sign_in("admin"), Client()
    admin.post(
        "/users/",
        {"username": "sam", "role": "analyst", "password1": PASSWORD, "password2": PASSWORD},
    )
    page = f"/users/{User.objects.get(username='sam').pk}/"

    for sent, can_sign_in in (
        ({"do": "change", "role": "auditor"}, True),
        ({"do": "remove"}, False),
    ):
        assert sam.login(username="sam", password=PASSWORD)
        admin.post(page, sent)
        assert sam.get("/").status_code == 302
        assert Client().login(username="sam", password=PASSWORD) == can_sign_in
    admin.post(page, {"do": "bring back"})
    admin.post(
        page,
        {"do": "password", "new_password1": "a new long one", "new_password2": "a new long one"},
    )

    assert sam.login(username="sam", password="a new long one")
    entries = Entry.objects.filter(kind__startswith="user.").order_by("seq")
    assert [each.kind[5:] for each in entries] == [
        "added",
        "changed",
        "removed",
        "changed",
        "password_changed",
    ]
    assert [entries[1].read_body()[each]["role"] for each in ("before", "after")] == [
        "analyst",
        "auditor",
    ]


@pytest.mark.parametrize("sent", [{"do": "remove"}, {"do": "change", "role": "auditor"}])
def test_the_last_admin_stays(sign_in, sent):
    admin = sign_in("admin")
    assert (
        "the only admin" in admin.post(f"/users/{User.objects.get().pk}/", sent, follow=True).text
    )
    assert User.objects.filter(role="admin", is_active=True).exists()


def provided(groups, sub="1", **claims):
    return sso.user_for(
        OIDC,
        {
            "iss": "https://id.example",
            "sub": sub,
            "email": "Kim@test.example",
            "groups": groups,
            **claims,
        },
    )


def test_groups_decide_the_role_at_each_single_sign_on(trail, client):
    assert (provided(["audit", "security"]).role, provided("legal").role) == ("admin", "auditor")
    client.force_login(User.objects.get(username="kim@test.example"))
    with pytest.raises(sso.Refused, match="in no group"):
        provided(["sales"])
    assert client.get("/").status_code == 302


def test_single_sign_on_takes_over_no_account_and_undoes_no_removal(trail):
    User.objects.create(username="admin", role="admin")
    with pytest.raises(sso.Refused, match="Another user is called"):
        provided(["security"], preferred_username="Admin")
    with pytest.raises(sso.Refused, match="not one that can be used"):
        provided(["security"], preferred_username="(server)")
    User.objects.filter(pk=provided(["audit"]).pk).update(is_active=False)
    with pytest.raises(sso.Refused, match="has removed you"):
        provided(["security"])
