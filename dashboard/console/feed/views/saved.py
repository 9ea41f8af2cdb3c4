from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from dashboard.accounts.access import Request
from dashboard.accounts.zones import zone_of
from dashboard.activity.filters import FilterForm
from dashboard.console.feed import saved


class ViewForm(FilterForm):
    name = forms.CharField(max_length=60, error_messages={"required": "Give the view a name."})
    replace = forms.CharField(required=False)  # The name that the user agreed to replace.


@require_POST
def save_view(request: Request) -> HttpResponse:
    form, view = ViewForm(request.POST, zone=zone_of(request)), None
    if form.is_valid():
        name = form.cleaned_data["name"]
        replace = form.cleaned_data["replace"] == name
        try:
            view = saved.save_view(request.user, name, form.chosen, replace=replace)
        except forms.ValidationError as error:
            form.add_error(None, error)
    return render(request, "feed/views.html", {"view_form": form, "saved": view})


@require_POST
def forget_view(request: Request, pk: int) -> HttpResponse:
    request.user.views.filter(pk=pk).delete()
    return render(request, "feed/views.html")
