import pytest

from tests.support.forms import fields_of


@pytest.fixture
def admin(sign_in):
    return sign_in("admin")


@pytest.fixture
def form_at(admin):
    """What a browser would post from the page at a URL, untouched."""
    return lambda url: fields_of(admin.get(url))
