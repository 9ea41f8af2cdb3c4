from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.views.decorators.cache import never_cache


@never_cache
@login_not_required
def check(request: HttpRequest) -> HttpResponse:
    """Tell an open page whether it is still signed in.

    Signing in again replaces the CSRF token, so the answer is the one that its forms now need.
    """
    if not request.user.is_authenticated:
        return HttpResponse(status=401)
    return HttpResponse(get_token(request), "text/plain")
