from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from dashboard.accounts.access import Request, admin_only
from dashboard.devices import roster
from dashboard.devices.forms import TeamForm
from dashboard.devices.models import Device, Person
from dashboard.devices.people import import_people, set_team, teams

PAGE_SIZE = 100
MOST_PREVIEWED = 300


def index(request: Request) -> HttpResponse:
    is_active = Q(devices__in=Device.objects.active())
    people = Person.objects.annotate(enrolled=Count("devices", filter=is_active))
    page = Paginator(people.order_by("email"), PAGE_SIZE).get_page(request.GET.get("page"))
    without = people.filter(enrolled=0).count()
    return render(request, "devices/people.html", {"people": page, "without": without})


@admin_only
def team(request: Request, pk: UUID) -> HttpResponse:
    person = get_object_or_404(Person, pk=pk)
    form = TeamForm(request.POST or None, initial={"team": person.team}, label_suffix="")
    if form.is_valid():
        set_team(person, form.cleaned_data["team"], actor=request.user.username)
        return redirect("people")
    return render(request, "devices/person.html", {"form": form, "person": person, "teams": teams})


@admin_only
def upload(request: Request) -> HttpResponse:
    """The preview carries the file's text, so nothing is kept until it is confirmed."""
    if request.method != "POST":
        return render(request, "devices/import.html")
    try:
        file = request.FILES.get("file")
        data = file.read(roster.MAX_BYTES + 1) if file else request.POST.get("text", "").encode()
        rows = roster.read(text := roster.decode(data))
    except roster.BadRoster as error:
        return render(request, "devices/import.html", {"error": error})

    known = dict(Person.objects.values_list("email", "team"))
    sound = [row for row in rows if not row.error]
    changing = [
        row
        for row in sound
        if row.email not in known
        or (row.team and row.team.casefold() != known[row.email].casefold())
    ]
    if "apply" in request.POST:
        import_people(((row.email, row.team) for row in changing), actor=request.user.username)
        messages.success(
            request,
            f"{len(changing):,} {pluralize(len(changing), 'person,people')} added or moved.",
        )
        return redirect("people")
    errors = [row for row in rows if row.error]
    context = {
        "text": text,
        "rows": [(row, known.get(row.email)) for row in (errors + changing)[:MOST_PREVIEWED]],
        "errors": len(errors),
        "changing": len(changing),
        "same": len(sound) - len(changing),
        "is_cut": len(errors + changing) > MOST_PREVIEWED,
    }
    return render(request, "devices/import.html", context)
