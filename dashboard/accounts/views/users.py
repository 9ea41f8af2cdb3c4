from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from dashboard.accounts import throttle, users
from dashboard.accounts.access import Request, admin_only
from dashboard.accounts.forms import AddUserForm, UserForm
from dashboard.accounts.models import SignInRules, User
from dashboard.accounts.views.signing_in import await_code


@sensitive_post_parameters()
@admin_only
def index(request: Request) -> HttpResponse:
    form = AddUserForm(request.POST or None, initial={"role": "analyst"})
    if form.is_valid():
        user = users.add_user(
            form.save(commit=False), form.cleaned_data["role"], actor=request.user.username
        )
        messages.success(request, f"{user} can sign in now.")
        return redirect("users")
    del form.fields["username"].widget.attrs["autofocus"]
    context = {
        "form": form,
        "users": User.objects.order_by("-is_active", "username"),
        "rules": SignInRules.current(),
    }
    return render(request, "accounts/users.html", context)


@require_POST
@admin_only
def rules(request: Request) -> HttpResponse:
    users.require_totp(request.POST.get("requires_totp") == "yes", actor=request.user.username)
    return redirect("users")


@sensitive_post_parameters()
@admin_only
def edit(request: Request, pk: int) -> HttpResponse:
    """Each of the page's forms names itself in `do`."""
    shown, actor = get_object_or_404(User, pk=pk), request.user.username
    do = request.POST.get("do")
    form = UserForm(request.POST if do == "change" else None, instance=User.objects.get(pk=pk))
    password_form = SetPasswordForm(shown, request.POST if do == "password" else None)
    try:
        if do in ("remove", "bring back"):
            users.change_user(shown, is_active=do != "remove", actor=actor)
        elif do == "reset":
            users.reset_totp(shown, actor=actor)
        elif not shown.sso_subject and form.is_valid():
            users.change_user(shown, **form.cleaned_data, actor=actor)
        elif not shown.sso_subject and password_form.is_valid():
            users.change_password(password_form.save(commit=False), actor=actor)
        else:
            context = {"shown": shown, "form": form, "password_form": password_form}
            return render(request, "accounts/user.html", context)
    except users.LastAdmin as error:
        messages.error(request, str(error))
    return redirect("users")


@sensitive_post_parameters()
def account(request: Request) -> HttpResponse:
    user = request.user
    if request.POST.get("do") == "totp" and not (user.sso_subject or user.totp_sealed):
        await_code(request, user, reverse("account"))
        return redirect("code")
    form = PasswordChangeForm(user, request.POST or None)
    if form.is_bound:
        try:
            attempt = throttle.begin(user.username, throttle.client_address(request))
        except throttle.Throttled as error:
            return render(request, "accounts/throttled.html", {"error": error}, status=429)
        if form.is_valid():
            attempt.delete()
            users.change_password(form.save(commit=False), actor=user.username)
            update_session_auth_hash(request, user)
            messages.success(
                request, "Your password is changed, and your other sessions have ended."
            )
            return redirect("account")
    return render(request, "accounts/account.html", {"form": form})
