"""Derive actions from entries. An action is worked out afresh whenever news of it arrives."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Max

from dashboard.trail import sessions
from dashboard.trail.events import DEVICE_KINDS, Event
from dashboard.trail.models import Action, Entry, Outcome, Turn
from dashboard.trail.rows import Story, chief_of, row_of

Link = Action.entries.through

_DERIVED_FIELDS = [field.name for field in Action._meta.fields if field.name not in ("id", "key")]


def derive(entries: Sequence[Entry]) -> None:
    """Bring actions up to date with newly appended `entries`. The caller has locked the head."""
    events = [(entry, Event(entry.read_body())) for entry in entries if entry.kind in DEVICE_KINDS]
    if not events:
        return
    news: dict[str, Story] = defaultdict(list)
    for entry, event in events:
        for sighting in event.sightings():
            news[sighting.key].append((entry, sighting))

    turns = sessions.update_turns([event for _, event in events])
    undecided = Action.objects.filter(turn__in=turns, outcome=Outcome.UNKNOWN)
    known = Action.objects.filter(key__in=news) | undecided
    ids = dict(known.order_by().values_list("key", "id"))
    stories = _earlier_stories(ids)
    last_id = Action.objects.aggregate(last=Max("id"))["last"] or 0
    for key, story in news.items():
        stories[key] += story
        if key not in ids:
            ids[key] = last_id = last_id + 1

    chiefs = {key: chief_of(story) for key, story in stories.items()}
    turn_of = Turn.objects.in_bulk({chief.event.turn for chief in chiefs.values()})
    actions = []
    for key, chief in chiefs.items():
        action = row_of(chief, stories[key], turn_of.get(chief.event.turn, Turn()))
        action.id, action.changed_seq = ids[key], entries[-1].seq
        actions.append(action)
    Action.objects.bulk_create(
        actions, update_conflicts=True, unique_fields=["id"], update_fields=_DERIVED_FIELDS
    )
    Link.objects.bulk_create(
        Link(action_id=ids[key], entry_id=entry.seq)
        for key, story in news.items()
        for entry, _ in story
    )
    sessions.update_figures(sessions.update_sessions(events), entries[-1].seq)


def _earlier_stories(ids: dict[str, int]) -> dict[str, Story]:
    stories: dict[str, Story] = defaultdict(list)
    linked = Link.objects.filter(action_id__in=ids.values()).values("entry_id")
    for entry in Entry.objects.filter(seq__in=linked).order_by("seq"):
        for sighting in Event(entry.read_body()).sightings():
            if sighting.key in ids:
                stories[sighting.key].append((entry, sighting))
    return stories
