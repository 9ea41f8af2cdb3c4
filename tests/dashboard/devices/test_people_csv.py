import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from dashboard.devices import people_csv
from dashboard.devices.models import Person
from dashboard.devices.people import set_team
from dashboard.trail.models import Entry

URL = "/devices/people/import/"
CLEAN = [("ann@test.example", "Qualité, R&D"), ("bob@test.example", "Data")]
TEXT = 'email,team\nann@test.example,"Qualité, R&D"\nbob@test.example,Data\n'


LEGACY = {
    "cp1250": "Účetnictví",
    "cp1251": "Разработка",
    "shift-jis": "開発部",
    "mac-roman": "Qualité",
}


def read(data, encoding=""):
    data = data if isinstance(data, bytes) else data.encode()
    rows = people_csv.read(people_csv.decode(data, encoding)).rows
    return [(row.number, row.error) if row.error else (row.email, row.team) for row in rows]


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.replace("\n", "\r\n").encode(name) for name in ("utf-8-sig", "utf-16", "utf-32")),
        TEXT.replace("\n", "\r"),
        TEXT.partition("\n")[2],
        f"Staff, 2027\n\n{TEXT},\n\nBOB@test.example,data\n",
        "sep=;\nDepartment;Name;E-Mail Address;Manager\n"
        "Qualité, R&D;Ann; Ann@Test.example ;bob@test.example\n;;\nData;B;mailto:bob@test.example;",
        "TEAM\tEMAIL\nQualité,  R&D\tAnn Test <ann@test.example>\nData\xa0\tbob@test.example",
        TEXT.replace("email", "Company email"),
        f"Staff emails\n{TEXT.replace('email', 'E-Mail-Adresse')}",
        "Manager email,Personal email,Work email,Team\n"
        'm@test.example,p@test.example,ann@test.example,"Qualité, R&D" \n,,bob@test.example,Data',
        'Email,Team,Notes\nann@test.example,"Qualité,\nR&D","Ask\ncy@test.example"\n'
        '"Bob Test" <bob@test.example>,Data,',
        'Name,Email,Team\n"A\nTest",ann@test.example,"Qualité, R&D"\nB,bob@test.example,Data',
    ],
    ids=range(13),
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert read(data) == CLEAN


def test_each_bad_row_is_named():
    assert read(f"{TEXT}nobody,Data\n,Data\nbob@test.example,Web\ncy@test.example,A,B\n")[2:] == [
        (4, "That is not an email address."),
        (5, "It has no email address."),
        (6, "Row 3 gives another team."),
        (7, "It has more cells than the header. Put quotes around a cell that has a separator."),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "No column is named Email"),
        (b"email,team\n", "lists no one"),
        (b"PK\3\4....", "workbook"),
        (b"Manager email,Team\nm@test.example,Web", "No column is named Email"),
        (b"Old email,New email\na@test.example,b@test.example", "“Old email” and “New email”"),
        (b"a@test.example,Ann,Data", "No column is named Email"),
        (TEXT.encode("utf-16-le"), "not UTF-8"),
        (b"x" * (2**20 + 1), "larger than 1 MiB"),
    ],
    ids=range(8),
)
def test_a_file_that_is_unclear_names_the_cause(data, message):
    with pytest.raises(people_csv.BadFile, match=message):
        read(data)


@pytest.mark.parametrize(
    "rows",
    [
        'ann@test.example,"Web\nbob@test.example,Data\n',
        'ann@test.example,"Web\nbob@test.example,"Data"\ncy@test.example,Web',
        'ann@test.example,"Web\nbob@test.example,Data"\ncy@test.example,Web',
        '"ann@test.example,Web\nnobody,Data',
        'ann@test.example,"Web\n' + "bob@test.example,Data\n" * 10_000,
    ],
    ids=range(5),
)
def test_an_unclosed_quote_is_named_and_swallows_no_one(rows):
    with pytest.raises(people_csv.BadFile, match="Line 3 opens a quote"):
        read(f"email,team\nzoe@test.example,Web\n{rows}")


def test_a_file_with_no_team_column_sets_no_team_and_says_so():
    rows, note = people_csv.read("Name,Email\nAnn Test,ann@test.example\n")
    assert rows == [people_csv.Row(2, "ann@test.example", "")]
    assert note == "No column is named Team, so no teams are set."


@pytest.mark.parametrize(("encoding", "team"), LEGACY.items())
def test_another_encoding_is_never_guessed_and_can_be_named(encoding, team):
    text = f"email,team\nann@test.example,{team}\n"
    with pytest.raises(people_csv.WrongEncoding, match="not UTF-8"):
        read(text.encode(encoding))
    assert read(text.encode(encoding), encoding) == [("ann@test.example", team)]
    assert read(text.encode("utf-8-sig"), encoding) == [("ann@test.example", team)]


def test_the_command_asks_for_the_encoding(trail, tmp_path):
    (file := tmp_path / "a.csv").write_text("email,team\nann@test.example,開発部", "shift-jis")
    with pytest.raises(CommandError, match=r"not UTF-8.*--encoding"):
        call_command("people", file, "--apply")
    for unknown in ("klingon", "zip"):
        with pytest.raises(CommandError, match="not a known text encoding"):
            call_command("people", file, "--encoding", unknown)

    call_command("people", file, "--apply", "--encoding", "shift-jis", stdout=io.StringIO())

    assert Person.objects.get().team == "開発部"


def again(page, **more):
    """What the page sends back, with no new file chosen."""
    sent = {name: page.context[name] for name in ("name", "data")}
    return sent | {"encoding": page.context["form"]["encoding"].value() or ""} | more


def confirmation(page):
    return again(page, apply=page.context["preview"]["fingerprint"])


def test_the_preview_changes_nothing_and_the_import_leaves_out_bad_rows(sign_in):
    Person.objects.create(email="bob@test.example", team="Web")
    Person.objects.create(email="cy@test.example", team="DATA")
    admin = sign_in("admin")
    file = SimpleUploadedFile("a.csv", f"{TEXT}<b>,x\ncy@test.example,\n".encode("mac-roman"))

    refused = admin.post(URL, {"file": file, "encoding": ""})
    assert "The file is not UTF-8 text. Choose its encoding" in refused.text
    preview = admin.post(URL, again(refused, encoding="macintosh"))
    assert all(words in preview.text for words in ("from Web", "&lt;b&gt;", "Import 2 people"))
    assert Person.objects.count() == 2

    first, second = (admin.post(URL, confirmation(preview), follow=True) for _ in range(2))
    assert "Imported 2 people. Left out 1 row with errors." in first.text
    assert "already imported" in second.text
    assert [person.team for person in Person.objects.all()] == ["Qualité, R&D", "DATA", "DATA"]
    added, moved = (
        each.read_body()
        for each in Entry.objects.filter(kind__startswith="person.").order_by("seq")
    )
    assert (added["after"], added["source"]) == ({"team": "Qualité, R&D"}, "a.csv")
    assert (moved["before"], moved["after"]) == ("Web", "DATA")


def test_a_long_preview_counts_every_row_and_lists_only_the_first(sign_in, monkeypatch):
    monkeypatch.setattr("dashboard.devices.views.importing.MAX_PREVIEWED", 2)
    rows = "".join(f"dev{n}@test.example\nbad{n}\n" for n in range(3))
    file = SimpleUploadedFile("a.csv", f"Email\n{rows}".encode())

    page = sign_in("admin").post(URL, {"file": file, "encoding": ""}).text

    for words in ("3 to import", "3 rows have errors", "Up to 2 errors", "dev1@", "bad1"):
        assert words in page
    assert "dev2@" not in page
    assert "bad2" not in page


def test_an_import_undoes_no_change_that_its_preview_did_not_show(sign_in):
    bob, admin = Person.objects.create(email="bob@test.example", team="Data"), sign_in("admin")
    preview = admin.post(URL, {"file": SimpleUploadedFile("a.csv", TEXT.encode()), "encoding": ""})
    set_team(bob, "Web", actor="second admin")

    held = admin.post(URL, confirmation(preview))

    assert "nothing was imported" in held.text
    assert "Move from Web" in held.text
    assert Person.objects.get().team == "Web"
