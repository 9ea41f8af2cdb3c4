"""What an identity provider says about someone, and how much of it can be relied on."""

from dataclasses import dataclass

from collector.model import Json
from dashboard.core.environment import Oidc
from dashboard.core.untrusted import mapping, text, texts

GOOGLE = ("https://accounts.google.com", "accounts.google.com")


@dataclass(frozen=True)
class Claims:
    oidc: Oidc
    raw: Json

    @property
    def is_verified(self) -> bool | None:
        """Whether the provider has verified the address, or None if it does not say.

        Entra's claim for that is `xms_edov`. Cognito's UserInfo spells booleans as strings.
        """
        given = [self.raw[name] for name in ("email_verified", "xms_edov") if name in self.raw]
        return all(str(each).lower() in ("true", "1") for each in given) if given else None

    @property
    def email(self) -> str:
        """Empty if the provider says that it is not verified."""
        return "" if self.is_verified is False else text(self.raw, "email").lower()

    @property
    def unverified_email(self) -> str:
        return text(self.raw, "email").lower() if self.is_verified is False else ""

    @property
    def proven_email(self) -> str:
        """The address if it is verified well enough to give someone a role, or else empty."""
        # Anyone can open a Google account under a work address, and keep it after they leave.
        is_hosted = self.raw.get("hd") or self.email.endswith("@gmail.com")
        is_proven = self.is_verified and (self.raw["iss"] not in GOOGLE or is_hosted)
        return self.email if is_proven and text(self.raw, "email").isascii() else ""

    @property
    def name(self) -> str:
        name = text(self.raw, "preferred_username") or text(self.raw, "email").lower()
        if self.is_verified is False:  # The audit log must not show them as that address's owner.
            name = name.partition("@")[0]
        return name or text(self.raw, "sub")

    @property
    def has_groups(self) -> bool:
        return self.oidc.groups_claim in self.raw

    @property
    def has_too_many_groups(self) -> bool:
        """Entra's overage: above 200 groups, it leaves the claim out and says so."""
        is_elsewhere = "groups" in mapping(self.raw, "_claim_names") or "hasgroups" in self.raw
        return is_elsewhere and self.oidc.groups_claim == "groups" and not self.has_groups

    @property
    def role(self) -> str:
        """The highest role that their groups or their address give them, if any."""
        claim, email = self.oidc.groups_claim, self.proven_email
        groups = {*texts(self.raw, claim), text(self.raw, claim)}
        addresses = {email, f"@{email.rpartition('@')[2]}"} if "@" in email else set()
        for role, own in self.oidc.groups.items():
            if groups & own or addresses & self.oidc.emails[role]:
                return role
        return ""

    def with_userinfo(self, more: Json) -> "Claims":
        """Add UserInfo's claims. The ID token wins, and only its own address can be verified."""
        if more.get("sub") != self.raw["sub"]:
            return self
        if "email" in self.raw and more.get("email") != self.raw["email"]:
            more = {name: more[name] for name in more if name != "email_verified"}
        return Claims(self.oidc, more | self.raw)
