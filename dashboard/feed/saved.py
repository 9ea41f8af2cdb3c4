"""A user's saved views. They change nothing for anyone else, so the trail does not have them."""

from dashboard.accounts.models import User

MOST_VIEWS = 50


class TooMany(Exception):
    pass


def save_view(user: User, name: str, query: str) -> None:
    """A view of the same name is replaced."""
    if user.views.exclude(name=name).count() >= MOST_VIEWS:
        raise TooMany(f"You can have {MOST_VIEWS} views. Remove one first.")
    user.views.update_or_create(name=name, defaults={"query": query})


def forget_view(user: User, pk: int) -> None:
    user.views.filter(pk=pk).delete()
