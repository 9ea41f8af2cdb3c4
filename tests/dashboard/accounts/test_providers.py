"""Single sign-on against a provider on loopback, with the claims that the hosted ones document."""

import json
import os
import time
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.core.management import call_command
from joserfc import jwt
from joserfc.jwk import ECKey

from dashboard.accounts import sso
from dashboard.accounts.models import User
from dashboard.compliance.exports import ocsf
from dashboard.core import environment
from dashboard.trail import reading
from dashboard.trail.models import Entry
from tests.support.fleet import Laptop, call
from tests.support.resolver import script_resolver
from tests.support.threads import in_thread
from tests.support.tls import authority_in, issued, server_context

KEY = ECKey.generate_key(parameters={"kid": "1"})
SECURITY = "ffffffff-0000-0000-0000-000000000000"
KIM = {"sub": "1", "email": "Kim@corp.example"}
OVERAGE = {"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": "unused"}}}


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        own = self.server
        paths = {"authorization": "/authorize", "token": "/token", "userinfo": "/oidc/userinfo"}
        configuration = {f"{name}_endpoint": own.url + path for name, path in paths.items()}
        configuration |= {"issuer": own.url, "jwks_uri": f"{own.url}/keys"}
        configuration["id_token_signing_alg_values_supported"] = ["ES256"]
        answers = {"/keys": {"keys": [KEY.as_dict(private=False)]}, "/oidc/userinfo": own.userinfo}
        body = answers.get(self.path, configuration)
        self.answer(200 if body else 401, body)

    def do_POST(self):
        own, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/token":
            now = int(time.time())
            claims = {"iss": own.url, "aud": "hookwatch", "iat": now, "exp": now + 600}
            id_token = jwt.encode({"alg": "ES256", "kid": "1"}, claims | own.claims, KEY)
            self.answer(200, {"access_token": "a", "token_type": "Bearer", "id_token": id_token})
        else:
            asked = json.loads(body)["groupIds"]
            request = self.path, self.headers["Authorization"], len(asked) <= 20
            is_taken = own.may_ask_graph and request == (
                "/v1.0/me/checkMemberGroups",
                "Bearer a",
                True,
            )
            self.answer(200 if is_taken else 403, {"value": sorted({SECURITY} & {*asked})})

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", len(data := json.dumps(body).encode()))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def configure(monkeypatch, settings):
    def configure(issuer, **env):
        given = {"ISSUER": issuer, "CLIENT_ID": "hookwatch", "CLIENT_SECRET": "a test's", **env}
        for name, value in given.items():
            monkeypatch.setenv(f"HOOKWATCH_OIDC_{name}", value)
        settings.OIDC = environment.oidc()
        return settings.OIDC

    return configure


@pytest.fixture
def provider(trail, configure, tmp_path, monkeypatch):
    """Its certificate is from a private authority, which the system trusts."""
    for name in [each for each in os.environ if each.lower().endswith(("_proxy", "_ca_bundle"))]:
        monkeypatch.delenv(name)
    pem = issued(tmp_path / "provider.pem", "Provider", "id.test")
    (trusted := tmp_path / "authority.pem").write_text(authority_in(pem))
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
    script_resolver(monkeypatch, "id.test", *[["127.0.0.1"]] * 30)
    server = HTTPServer(("127.0.0.1", 0), Provider)
    server.socket = server_context(pem).wrap_socket(server.socket, server_side=True)
    server.url, server.may_ask_graph = f"https://id.test:{server.server_port}", True
    server.userinfo = None
    others = ",".join(str(uuid.UUID(int=number)) for number in range(25))
    configure(
        server.url, ADMIN_GROUPS=SECURITY, ANALYST_GROUPS=others, AUDITOR_EMAILS="kim@CORP.example"
    )
    with in_thread(server):
        yield server


@pytest.fixture
def sign_on(provider, client):
    """Gives the page on which it ends."""

    def sign_on(claims, userinfo=KIM):
        sent = dict(parse_qsl(urlsplit(client.get("/sign-in/sso/").url).query))
        provider.claims, provider.userinfo = claims | {"nonce": sent["nonce"]}, userinfo
        back = {"code": "a", "state": sent["state"]}
        return client.get("/sign-in/sso/callback/", back, follow=True).text

    return sign_on


def users():
    return list(User.objects.values_list("username", "email", "role"))


@pytest.mark.parametrize(
    ("claims", "userinfo"),
    [
        ({"email_verified": False}, {}),
        ({"xms_edov": False}, {}),
        ({}, {"email_verified": "false"}),
        ({"preferred_username": "kim@corp.example"}, {"email_verified": False}),
    ],
)
def test_an_unverified_address_is_neither_a_name_nor_a_way_in(sign_on, claims, userinfo):
    assert "does not vouch for your address" in sign_on(KIM | claims, KIM | userinfo)
    sign_on(KIM | claims | {"groups": [SECURITY]}, KIM | userinfo)
    assert users() == [("kim", "", "admin")]


def test_an_unverified_address_still_keeps_its_user_from_answering_their_own_requests(sign_on):
    claims = KIM | {"groups": [SECURITY], "preferred_username": "ksmith", "email_verified": False}
    sign_on(claims)
    sign_on(claims | {"email": "other@corp.example"})
    assert users() == [("ksmith", "", "admin")]
    assert User.objects.get().is_person("kim@corp.example")
    assert not User.objects.get().is_person("lee@corp.example")


def test_a_token_with_groups_and_an_address_does_without_userinfo(sign_on):
    sign_on(KIM | {"groups": [SECURITY]}, userinfo=None)
    assert users() == [("kim@corp.example", "kim@corp.example", "admin")]


def test_userinfo_about_someone_else_lets_no_one_in(sign_on):
    sign_on(KIM, KIM | {"sub": "2", "email_verified": True, "groups": [SECURITY]})
    assert users() == []


def test_no_one_sheds_their_address_by_giving_one_that_is_unverified(sign_on):
    sign_on(KIM | {"groups": [SECURITY], "email_verified": True})
    sign_on(KIM | {"groups": [SECURITY], "email": "other@corp.example", "email_verified": False})
    assert User.objects.get().email == "kim@corp.example"


@pytest.mark.parametrize(
    ("claims", "userinfo", "is_let_in"),
    [
        ({"email_verified": True}, {}, True),
        ({"xms_edov": True}, {}, True),
        ({}, {"email_verified": "true"}, True),
        ({}, {}, False),
        ({}, {"email": "other@corp.example", "email_verified": True}, False),
        ({"email": "\u212aim@corp.example", "email_verified": True}, {}, False),
        ({"email": "lee@corp.example", "email_verified": True}, {}, False),
    ],
)
def test_with_no_groups_claim_a_listed_and_verified_address_gives_the_role(
    sign_on, claims, userinfo, is_let_in
):
    page = sign_on(KIM | claims, KIM | userinfo)
    assert users() == [("kim@corp.example", "kim@corp.example", "auditor")] * is_let_in
    assert ("sent no “groups” claim" in page) != is_let_in


@pytest.mark.parametrize("overage", [OVERAGE, {"hasgroups": True}])
def test_entras_overage_is_looked_up_and_never_read_as_no_group(sign_on, provider, overage):
    sign_on(KIM | overage)
    before = list(User.objects.values())
    assert before[0]["role"] == "admin"

    provider.may_ask_graph = False
    page = sign_on(KIM | overage | {"email_verified": True})
    assert "too many groups" in page
    assert list(User.objects.values()) == before


def test_google_vouches_only_for_the_addresses_that_it_hosts(trail, configure):
    oidc = configure("https://accounts.google.com", ANALYST_EMAILS="@corp.example")
    said = KIM | {"iss": oidc.issuer, "email_verified": True}
    with pytest.raises(sso.Refused, match="does not vouch"):
        sso.user_for(oidc, said)
    with pytest.raises(sso.Refused, match="not one that may"):
        sso.user_for(oidc, said | {"email": "kim@notcorp.example", "hd": "notcorp.example"})
    assert sso.user_for(oidc, said | {"hd": "corp.example"}).role == "analyst"


def test_cognitos_groups_need_no_setting(trail, configure):
    oidc = configure("https://cognito-idp.test.example/pool", ADMIN_GROUPS="security")
    said = KIM | {"iss": oidc.issuer, "cognito:groups": ["security"]}
    assert sso.user_for(oidc, said).is_admin


@pytest.mark.parametrize("name", ["o'brien@corp.example", "o'brien_a.example#ext#@corp.example"])
def test_any_address_can_be_a_name(sign_on, name):
    sign_on({"sub": "1", "email": name, "groups": [SECURITY]})
    assert User.objects.get(username=name).is_person(name)


def test_an_apostrophe_is_taken_wherever_an_address_is(sign_in):
    address, password = "o'brien@corp.example", "a test's own password"
    admin = sign_in("admin")
    user = {"username": address, "email": address, "role": "analyst"}
    admin.post("/users/", user | {"password1": password, "password2": password})
    assert User.objects.filter(username=address, email=address).exists()

    call_command("invite", "--person", address)
    Laptop(address).store(call("echo theirs"))
    assert "echo theirs" in admin.get("/", {"person": address}).text
    (entry,) = reading.stored(Entry.objects.filter(kind="event"))
    assert ocsf.of_entry(entry)["actor"]["user"]["email_addr"] == address
