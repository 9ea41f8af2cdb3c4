from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    ANALYST = "analyst"
    AUDITOR = "auditor"


class User(AbstractBaseUser):
    """Someone who signs in to the dashboard."""

    username = models.CharField(
        max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    email = models.EmailField(
        blank=True
    )  # By which they are known as a developer, if they are one.
    role = models.CharField(max_length=8, choices=Role)
    is_active = models.BooleanField(default=True)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "username"

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def can_triage(self) -> bool:
        return self.role != Role.AUDITOR

    def is_person(self, email: str) -> bool:
        """With no address of their own, a user called `ada` is taken for `ada@anywhere`."""
        names = (email, email.partition("@")[0]) if not self.email else (email,)
        return self.email.lower() == email or self.username.lower() in names
