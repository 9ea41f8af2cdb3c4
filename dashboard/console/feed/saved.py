"""A user's saved views. They change nothing for anyone else, so the trail does not have them."""

from django.core.exceptions import ValidationError
from django.utils.http import urlencode

from dashboard.accounts.models import User
from dashboard.activity.filters import Filters
from dashboard.console.feed.models import SavedView
from dashboard.trail.cleaning import cleaned

MOST_VIEWS = 50


def save_view(user: User, name: str, filters: Filters, *, replace: bool = False) -> SavedView:
    name = cleaned(name)[: SavedView._meta.get_field("name").max_length]
    query = urlencode(cleaned(filters), doseq=True)
    if user.views.exclude(name=name).count() >= MOST_VIEWS:
        raise ValidationError({"name": f"You can have {MOST_VIEWS} views. Remove one first."})
    view, _ = user.views.get_or_create(name=name, defaults={"query": query})
    if view.query != query:
        if not replace:
            problem = f"You already have a view named “{name}”, with other filters."
            raise ValidationError({"replace": problem})
        view.query = query
        view.save()
    return view
