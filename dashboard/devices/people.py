"""People and their teams."""

from collections.abc import Iterable

from dashboard.devices.models import Device, Person
from dashboard.devices.news import tell
from dashboard.trail import log


def teams() -> list[str]:
    named = Person.objects.exclude(team="").order_by("team")
    return list(named.values_list("team", flat=True).distinct())


def set_team(person: Person, team: str, *, actor: str) -> None:
    """A team that exists keeps its spelling."""
    with log.writing():
        team = " ".join(team.split())
        team = next((known for known in teams() if known.casefold() == team.casefold()), team)
        if team != person.team:
            facts = {"person": person.email, "before": person.team, "after": team}
            log.log_change("person.moved", actor=actor, subject=person.id.hex, **facts)
            person.team = team
            person.save(update_fields=["team"])
            tell(person.devices.all())


def import_people(rows: Iterable[tuple[str, str]], *, actor: str) -> None:
    """Each row is an email address and a team. A blank team leaves the person's as it is."""
    with log.writing():
        known = Person.objects.in_bulk(field_name="email")
        spellings = {team.casefold(): team for team in teams()}
        new, moved, records = [], [], []
        for email, team in rows:
            team = spellings.setdefault(team.casefold(), team)
            person = known.get(email) or Person(email=email, team=team)
            if email not in known:
                new.append(person)
                kind, facts = "person.added", {"team": team}
            elif team and team != person.team:
                moved.append(person)
                kind, facts = "person.moved", {"before": person.team, "after": team}
                person.team = team
            else:
                continue
            body = {"actor": actor, "person": email, **facts}
            records.append(log.Record(kind, body, subject=person.id.hex))
        Person.objects.bulk_create(new)
        Person.objects.bulk_update(moved, ["team"], batch_size=500)
        tell(Device.objects.filter(person__in=moved))
        log.append(records)
