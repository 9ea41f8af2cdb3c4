"""Importing people. The preview carries the file, so nothing is kept until it is confirmed."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from dashboard.accounts.access import Request, admin_only
from dashboard.activity.events import digest
from dashboard.devices import people_csv
from dashboard.devices.people import PlannedChange, import_people, plan_import
from dashboard.trail import log

MAX_PREVIEWED = 300
ENCODINGS = {
    "": "UTF-8, or any with a byte order mark",
    "Windows-1252": "Western European (Windows-1252)",
    "macintosh": "Western European (Mac Roman)",
    "Windows-1250": "Central European (Windows-1250)",
    "ISO-8859-2": "Central European (ISO 8859-2)",
    "Windows-1251": "Cyrillic (Windows-1251)",
    "Windows-1253": "Greek (Windows-1253)",
    "Windows-1254": "Turkish (Windows-1254)",
    "Windows-1255": "Hebrew (Windows-1255)",
    "Windows-1256": "Arabic (Windows-1256)",
    "Windows-1257": "Baltic (Windows-1257)",
    "Windows-1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift-JIS)",
    "GB18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (EUC-KR)",
    "UTF-16LE": "UTF-16, little-endian",
    "UTF-16BE": "UTF-16, big-endian",
}


class UploadForm(forms.Form):
    file = forms.FileField(
        label="CSV file",
        required=False,
        allow_empty_file=True,
        help_text="Up to 1 MiB, with an Email column and optionally a Team column. "
        "No one is removed, and a blank team changes nothing.",
    )
    encoding = forms.ChoiceField(required=False, choices=ENCODINGS)


@admin_only
def upload(request: Request) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if not form.is_valid():
        return _page(request, form)
    name, data = _file(request)
    if not name:
        form.add_error("file", "Choose a file.")
        return _page(request, form)
    carried = {"name": name, "data": urlsafe_base64_encode(data)}
    try:
        rows, note = people_csv.read(people_csv.decode(data, form.cleaned_data["encoding"]))
    except people_csv.WrongEncoding as error:
        form.add_error("encoding", f"{error} Choose its encoding, or save it as CSV in UTF-8.")
        return _page(request, form, **carried)
    except people_csv.BadFile as error:
        form.add_error("file", str(error))
        return _page(request, form)

    usable, errors = [row for row in rows if not row.error], [row for row in rows if row.error]
    if "apply" in request.POST and _apply(request, usable, source=name, left_out=len(errors)):
        return redirect("people")
    plan = plan_import(usable)
    preview = {
        "note": note,
        "fingerprint": _fingerprint(plan),
        "errors": errors,
        "changes": plan,
        "unchanged_count": len(usable) - len(plan),
    }
    return _page(request, form, **carried, preview=preview, most=MAX_PREVIEWED)


def _file(request: Request) -> tuple[str, bytes]:
    """The name and content of a newly chosen file, or else of the one that the page carried."""
    if file := request.FILES.get("file"):
        return str(file.name), file.read(people_csv.MAX_BYTES + 1)
    try:
        return request.POST.get("name", ""), urlsafe_base64_decode(request.POST.get("data", ""))
    except ValueError:
        return "", b""


def _apply(request: Request, rows: list[people_csv.Row], *, source: str, left_out: int) -> bool:
    """Import only what the preview showed, so that no later change is undone unseen."""
    with log.writing():
        plan = plan_import(rows)
        if plan and _fingerprint(plan) != request.POST["apply"]:
            messages.warning(
                request,
                "The file or its people changed after the preview, so nothing was imported. "
                "Check the new preview below.",
            )
            return False
        import_people(rows, actor=request.user.username, source=source[:255])
    if plan:
        text = f"Imported {len(plan):,} {pluralize(len(plan), 'person,people')}."
    else:
        text = "Everyone in the file is already imported."
    if left_out:
        text += f" Left out {left_out:,} row{pluralize(left_out)} with errors."
    messages.success(request, text)
    return True


def _fingerprint(plan: list[PlannedChange]) -> str:
    people = [each.person and (each.person.team, each.person.removed_at) for each in plan]
    return digest([(each.row.email, each.team) for each in plan], people)


def _page(request: Request, form: UploadForm, **context: object) -> HttpResponse:
    return render(request, "devices/import.html", {"form": form, **context})
