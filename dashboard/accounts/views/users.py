"""The pages on which admins manage users."""

from django.contrib import messages
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from dashboard.accounts import throttle, two_factor, users
from dashboard.accounts.access import Request, admin_only
from dashboard.accounts.forms import AddUserForm, UserForm
from dashboard.accounts.models import SignInRules, User


@sensitive_post_parameters()
@admin_only
def index(request: Request) -> HttpResponse:
    form = AddUserForm(request.POST or None, initial={"role": "analyst"})
    if form.is_valid():
        user = form.save(commit=False)
        try:
            users.add_user(user, user.role, actor=request.user.username)
        except users.NameTaken as error:
            form.add_error("username", str(error))
        else:
            messages.success(request, f"{user} is added as an {user.role}, and can sign in now.")
            return redirect("users")
    del form.fields["username"].widget.attrs["autofocus"]
    listed = User.objects.order_by("-is_active", "username")
    context = {
        "form": form,
        "users": listed,
        "locked": throttle.locked_out(user.username for user in listed),
        "rules": SignInRules.current(),
    }
    return render(request, "accounts/users.html", context)


@require_POST
@admin_only
def rules(request: Request) -> HttpResponse:
    required = request.POST.get("requires_totp") == "yes"
    two_factor.require(required, actor=request.user.username)
    state = "required" if required else "optional"
    messages.success(request, f"Two-factor authentication is now {state}.")
    return redirect("users")


@sensitive_post_parameters()
@admin_only
def edit(request: Request, pk: int) -> HttpResponse:
    """Each of the page's forms names itself in `do`."""
    shown, do = get_object_or_404(User, pk=pk), request.POST.get("do", "")
    if do in ("password", "reset") and shown == request.user:
        return redirect("account")  # That page asks for their current password.
    form = UserForm(request.POST if do == "change" else None, instance=User.objects.get(pk=pk))
    password_form = SetPasswordForm(shown, request.POST if do == "password" else None)
    try:
        done = _apply(do, shown, form, password_form, actor=request.user.username)
    except users.LastAdmin as error:
        messages.error(request, str(error))
        return redirect("user", pk)
    if done:
        messages.success(request, done)
        return redirect("users")
    context = {
        "shown": shown,
        "form": form,
        "password_form": password_form,
        "is_locked": bool(throttle.locked_out([shown.username])),
    }
    return render(request, "accounts/user.html", context)


def _apply(
    do: str, user: User, form: UserForm, password_form: "SetPasswordForm[User]", *, actor: str
) -> str | None:
    """Do what was asked, and return a message. Return None if nothing was, or a form has errors."""
    match do:
        case "remove":
            users.change_user(user, is_active=False, actor=actor)
            return f"{user} is removed, and is signed out everywhere."
        case "restore":
            users.change_user(user, is_active=True, actor=actor)
            return f"{user} is restored, and can sign in again."
        case "unlock":
            users.unlock(user, actor=actor)
            return f"{user} is no longer locked out."
        case "reset":
            two_factor.turn_off(user, actor=actor)
            return f"{user}'s authenticator app and recovery codes are removed."
        case "password" if not user.sso_subject and password_form.is_valid():
            users.change_password(password_form.save(commit=False), actor=actor)
            return (
                f"{user} has a new password. Their sessions have ended, and any lockout is lifted."
            )
        case "change" if not user.sso_subject and form.is_valid():
            changes = {name: form.cleaned_data[name] for name in form.changed_data}
            if not changes:
                return f"Nothing was changed for {user}."
            users.change_user(user, **changes, actor=actor)
            return f"{user} is saved as an {user.role}, and must sign in again."
    return None
