from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from dashboard.accounts.access import Request
from dashboard.accounts.zones import zone_of
from dashboard.feed import saved
from dashboard.trail.filters import FilterForm


class ViewForm(FilterForm):
    name = forms.CharField(max_length=60, error_messages={"required": "Give the view a name."})


@require_POST
def save_view(request: Request) -> HttpResponse:
    form, error = ViewForm(request.POST, zone=zone_of(request)), ""
    try:
        if form.is_valid():
            saved.save_view(request.user, form.cleaned_data["name"], form.chosen)
        else:
            error = str(next(iter(form.errors.values()))[0])
    except saved.TooMany as too_many:
        error = str(too_many)
    return render(request, "feed/views.html", {"error": error})


@require_POST
def forget_view(request: Request, pk: int) -> HttpResponse:
    saved.forget_view(request.user, pk)
    return render(request, "feed/views.html")
