"""What an identity provider says about someone, and how much of it can be relied on."""

from dataclasses import dataclass
from typing import Any

from dashboard.core.environment import Oidc
from dashboard.core.untrusted import mapping, text, texts

GOOGLE = ("https://accounts.google.com", "accounts.google.com")


@dataclass(frozen=True)
class Claims:
    oidc: Oidc
    said: dict[str, Any]

    @property
    def is_verified(self) -> bool | None:
        """Whether the provider has verified the address, or None if it does not say.

        Entra's claim for that is `xms_edov`. Cognito's UserInfo spells booleans as strings.
        """
        given = [self.said[name] for name in ("email_verified", "xms_edov") if name in self.said]
        return all(str(each).lower() in ("true", "1") for each in given) if given else None

    @property
    def email(self) -> str:
        """Empty if the provider says that it is not verified."""
        return "" if self.is_verified is False else text(self.said, "email").lower()

    @property
    def unverified_email(self) -> str:
        return text(self.said, "email").lower() if self.is_verified is False else ""

    @property
    def proven_email(self) -> str:
        """Empty unless it is sure enough to give someone a role."""
        # Anyone can open a Google account under a work address, and keep it after they leave.
        is_hosted = self.said.get("hd") or self.email.endswith("@gmail.com")
        is_proven = self.is_verified and (self.said["iss"] not in GOOGLE or is_hosted)
        return self.email if is_proven and text(self.said, "email").isascii() else ""

    @property
    def name(self) -> str:
        name = text(self.said, "preferred_username") or text(self.said, "email").lower()
        if self.is_verified is False:  # The audit log must not show them as that address's owner.
            name = name.partition("@")[0]
        return name or text(self.said, "sub")

    @property
    def has_groups(self) -> bool:
        return self.oidc.groups_claim in self.said

    @property
    def has_too_many_groups(self) -> bool:
        """Entra's overage: above 200 groups, it leaves the claim out and says so."""
        is_elsewhere = "groups" in mapping(self.said, "_claim_names") or "hasgroups" in self.said
        return is_elsewhere and self.oidc.groups_claim == "groups" and not self.has_groups

    @property
    def role(self) -> str:
        """The highest that their groups or their address give them, if any."""
        claim, email = self.oidc.groups_claim, self.proven_email
        groups = {*texts(self.said, claim), text(self.said, claim)}
        addresses = {email, f"@{email.rpartition('@')[2]}"} if "@" in email else set()
        roles = (
            role
            for role, own in self.oidc.groups.items()
            if groups & own or addresses & self.oidc.emails[role]
        )
        return next(roles, "")

    def with_userinfo(self, more: dict[str, Any]) -> "Claims":
        """The ID token's word holds, and one address is never verified by the word for another."""
        if more.get("sub") != self.said["sub"]:
            return self
        if "email" in self.said and more.get("email") != self.said["email"]:
            more = {name: more[name] for name in more if name != "email_verified"}
        return Claims(self.oidc, more | self.said)
