import pytest


@pytest.fixture
def admin(sign_in):
    return sign_in("admin")


@pytest.fixture
def form_at(admin):
    """What a browser would post from the page at a URL, untouched."""
    return lambda url: {field.name: field.value() or "" for field in admin.get(url).context["form"]}
