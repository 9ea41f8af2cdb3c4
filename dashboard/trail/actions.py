"""Derive actions from entries. An action is worked out afresh whenever news of it arrives."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy

from django.db.models import Max

from dashboard.trail import bulk, sessions, tallies
from dashboard.trail.events import DEVICE_KINDS, Event
from dashboard.trail.models import Action, Entry, Outcome, Review, Turn, Verdict, Words
from dashboard.trail.rows import Story, chief_of, row_of, words_of

Link = Action.entries.through

MARKED = "action.marked"
_LINK = ("action_id", "entry_id")


def derive(entries: Sequence[Entry]) -> None:
    """Bring actions up to date with newly appended `entries`. The caller has locked the head."""
    events = [(entry, Event(entry.read_body())) for entry in entries if entry.kind in DEVICE_KINDS]
    if events:
        _take_in(events, entries[-1].seq)
        sessions.update_figures(sessions.update_sessions(events), entries[-1].seq)
    for entry in entries:
        if entry.kind == MARKED:
            _mark(entry, entries[-1].seq)
        elif entry.kind.startswith(
            "exception."
        ):  # So that it is shown and exported with its action.
            ids = Action.objects.filter(key__in=entry.read_header().action).values_list(
                "id", flat=True
            )
            bulk.insert(Link, _LINK, ((id, entry.seq) for id in ids))


def _take_in(events: list[tuple[Entry, Event]], seq: int) -> None:
    news: dict[str, Story] = defaultdict(list)
    for entry, event in events:
        for sighting in event.sightings():
            news[sighting.key].append((entry, sighting))

    known = Action.objects.in_bulk(list(news), field_name="key")
    for action in Action.objects.filter(turn__in=sessions.update_turns(events)).order_by():
        if action.outcome == Outcome.UNKNOWN:
            known[action.key] = action
    ids = {key: action.id for key, action in known.items()}
    stories = _earlier_stories(ids)
    last_id = Action.objects.aggregate(last=Max("id"))["last"] or 0
    for key, story in news.items():
        stories[key] += story
        if key not in ids:
            ids[key] = last_id = last_id + 1

    chiefs = {key: chief_of(story) for key, story in stories.items()}
    turn_of, no_turn = Turn.objects.in_bulk({chief.event.turn for chief in chiefs.values()}), Turn()
    actions, words = [], {}
    for key, chief in chiefs.items():
        action = row_of(chief, stories[key], turn_of.get(chief.event.turn, no_turn))
        action.id, action.changed_seq = ids[key], seq
        action.review = _review(action, known[key].review if key in known else "")
        actions.append(action)
        words[action.id] = words_of(action, chief, stories[key])
    bulk.save(actions, replacing=True)
    bulk.insert(Link, _LINK, ((ids[key], entry.seq) for key in news for entry, _ in news[key]))
    _index(words, [action.id for action in known.values()])
    tallies.recount(known.values(), actions)


def _earlier_stories(ids: dict[str, int]) -> dict[str, Story]:
    stories: dict[str, Story] = defaultdict(list)
    linked = Link.objects.filter(action_id__in=ids.values()).values("entry_id")
    for entry in Entry.objects.filter(seq__in=linked, kind__in=DEVICE_KINDS).order_by("seq"):
        for sighting in Event(entry.read_body()).sightings():
            if sighting.key in ids:
                stories[sighting.key].append((entry, sighting))
    return stories


def _index(words: dict[int, str], known: list[int]) -> None:
    """Most news leaves an action's text as it was, and the index is dear to change."""
    before = dict(Words.objects.filter(pk__in=known).values_list("pk", "text"))
    changed = {id: text for id, text in words.items() if before.get(id) != text}
    Words.objects.filter(pk__in=changed.keys() & before.keys()).delete()
    bulk.insert(Words, ("rowid", "text"), sorted(changed.items()))


def _mark(entry: Entry, seq: int) -> None:
    mark = entry.read_body()["mark"]
    before = list(Action.objects.filter(key__in=entry.read_header().action))
    after = list(map(copy, before))
    for action in after:
        action.review, action.changed_seq = _review(action, mark), seq
    bulk.save(after, replacing=True)
    bulk.insert(Link, _LINK, ((action.id, entry.seq) for action in after))
    tallies.recount(before, after)


def _review(action: Action, mark: str) -> str:
    if action.exception:
        return Review.EXCEPTED.value
    if mark in (Review.TRUE, Review.FALSE):
        return mark
    return Review.APPROVED.value if action.verdict == Verdict.ASKED and action.has_run else ""
