from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dashboard.accounts import users
from dashboard.accounts.forms import NewUserForm

sign_in = LoginView.as_view(
    template_name="accounts/sign_in.html", extra_context={"needs_setup": users.needs_setup}
)


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not users.is_open_setup_link(token):
        return render(request, "accounts/setup.html", status=410)
    form = NewUserForm(request.POST or None)
    if form.is_valid() and (admin := users.add_first_admin(form.save(commit=False))):
        login(request, admin)
        return redirect("feed")
    return render(request, "accounts/setup.html", {"form": form})
