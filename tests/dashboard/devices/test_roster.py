import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dashboard.devices import roster
from dashboard.devices.models import Person
from dashboard.trail.models import Entry

CLEAN = [("ann@test.example", "Qualité, R&D"), ("bob@test.example", "Data")]
TEXT = 'email,team\nann@test.example,"Qualité, R&D"\nbob@test.example,Data\n'


def read(data):
    rows = roster.read(roster.decode(data if isinstance(data, bytes) else data.encode()))
    return [(row.number, row.error) if row.error else (row.email, row.team) for row in rows]


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.replace("\n", "\r\n").encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        TEXT.replace("\n", "\r"),
        TEXT.partition("\n")[2],
        f"Staff, 2027\n\n{TEXT},\n\nBOB@test.example,data\n",
        "sep=;\nDepartment;Name;E-Mail Address;Manager\n"
        "Qualité, R&D;Ann; Ann@Test.example ;bob@test.example\n;;\nData;B;mailto:bob@test.example;",
        "TEAM\tEMAIL\nQualité,  R&D\tAnn Test <ann@test.example>\nData\xa0\tbob@test.example",
    ],
    ids=range(8),
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert read(data) == CLEAN


def test_each_bad_row_is_named():
    assert read(f"{TEXT}nobody,Data\n,Data\nbob@test.example,Web\ncy@test.example,A,B\n")[2:] == [
        (4, "That is not an email address."),
        (5, "It has no email address."),
        (6, "Row 3 gives another team."),
        (7, "It has more cells than the header. Quote the team."),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "No row names"),
        (b"email,team\n", "lists no one"),
        (b"PK\3\4....", "workbook"),
        (b"email,name\na@test.example,Ann", "no column named Team"),
        (b"a@test.example,Ann,Data", "No row names"),
        (b"x" * (2**20 + 1), "larger than 1 MiB"),
    ],
    ids=range(6),
)
def test_a_file_that_is_unclear_names_the_cause(data, message):
    with pytest.raises(roster.BadRoster, match=message):
        read(data)


def test_the_preview_changes_nothing_and_the_import_leaves_out_bad_rows(sign_in):
    Person.objects.create(email="bob@test.example", team="Web")
    Person.objects.create(email="cy@test.example", team="DATA")
    admin, url = sign_in("admin"), "/devices/people/import/"
    file = SimpleUploadedFile("a.csv", f"{TEXT}<b>,x\ncy@test.example,\n".encode("cp1252"))

    preview = admin.post(url, {"file": file})
    assert all(words in preview.text for words in ("from Web", "&lt;b&gt;", "Import 2 people"))
    assert Person.objects.count() == 2

    admin.post(url, {"text": preview.context["text"], "apply": ""})
    assert [person.team for person in Person.objects.all()] == ["Qualité, R&D", "DATA", "DATA"]
    assert Entry.objects.filter(kind__startswith="person.").count() == 2
