"""Derive actions from entries. An action is worked out afresh whenever news of it arrives."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from copy import copy

from django.db.models import Max, Q

from collector.model import Json
from dashboard.activity import session_totals, sessions, tallies
from dashboard.activity.events import DEVICE_KINDS, Event
from dashboard.activity.models import Action, Outcome, Review, Session, Turn, Verdict, Words
from dashboard.activity.rows import LoggedEvents, primary_event, row_of, words_of
from dashboard.core.untrusted import text
from dashboard.trail import bulk
from dashboard.trail.models import Change, Entry

Link = Action.entries.through

MARKED = "action.marked"
_LINK = ("action_id", "entry_id")
# Asked for the one other outcome, SQLite might read that outcome's index and not the turn's.
_SETTLED = [outcome for outcome in Outcome if outcome != Outcome.UNKNOWN]


def is_remark(kind: str) -> Q:
    """Users' entries about an action, which are shown and exported with it."""
    return Q(**{kind: MARKED}) | Q(**{f"{kind}__startswith": "exception."})


def derive(entries: Sequence[tuple[Entry, Event]]) -> None:
    """Take in newly appended entries, each with its body. The caller has locked the head."""
    seq, whole = entries[-1][0].seq, [each for each in entries if each[0].erased_by is None]
    if events := [(entry, event) for entry, event in whole if entry.kind in DEVICE_KINDS]:
        _take_in(events, seq)
    changes = [(entry, event.body) for entry, event in whole if entry.kind not in DEVICE_KINDS]
    bulk.save([change_of(entry, body) for entry, body in changes])
    for entry, _ in changes:
        if entry.kind == MARKED or entry.kind.startswith("exception."):
            attach(entry, seq)


def change_of(entry: Entry, body: Json) -> Change:
    original = body.get("restates", {"seq": entry.seq, "at": entry.at})
    return Change(
        entry_id=entry.seq,
        kind=entry.kind,
        actor=text(body, "actor")[:254],
        at=original["at"],
        place=original["seq"],
    )


def _take_in(events: list[tuple[Entry, Event]], seq: int) -> None:
    news: dict[str, LoggedEvents] = defaultdict(list)
    for entry, event in events:
        for part in event.actions:
            news[part.key].append((entry, part))

    known = Action.objects.in_bulk(list(news), field_name="key")
    ended = Action.objects.filter(turn__in=sessions.update_turns(events)).order_by()
    known |= {action.key: action for action in ended.exclude(outcome__in=_SETTLED)}
    session_keys, past_blocks = sessions.update_sessions(events)
    known |= {action.key: action for action in past_blocks}
    ids = {key: action.id for key, action in known.items()}
    stories = stories_of(ids)
    last_id = Action.objects.aggregate(last=Max("id"))["last"] or 0
    for key, story in news.items():
        stories[key] += story
        if key not in ids:
            ids[key] = last_id = last_id + 1

    marks = {key: action.review for key, action in known.items()}
    after = _replace(known.values(), list(worked_out(stories, ids, marks)), seq)
    bulk.insert(Link, _LINK, ((ids[key], entry.seq) for key in news for entry, _ in news[key]))
    session_totals.update(session_keys, known.values(), after, seq)


def stories_of(ids: dict[str, int]) -> dict[str, LoggedEvents]:
    stories: dict[str, LoggedEvents] = defaultdict(list)
    linked = Link.objects.filter(action_id__in=ids.values()).values("entry_id")
    for entry in Entry.objects.filter(seq__in=linked, kind__in=DEVICE_KINDS).order_by("seq"):
        for part in Event(entry.read_body()).actions:
            if part.key in ids:
                stories[part.key].append((entry, part))
    return stories


def marks_of(ids: dict[str, int]) -> dict[str, str]:
    """The last word that a user had on each of those actions."""
    linked = Link.objects.filter(action_id__in=ids.values()).values("entry_id")
    entries = Entry.objects.filter(seq__in=linked, kind=MARKED).order_by("seq")
    return {
        key: text(each.read_body(), "mark") for each in entries for key in each.read_header().action
    }


def worked_out(
    stories: dict[str, LoggedEvents], ids: dict[str, int], marks: dict[str, str]
) -> Iterator[tuple[Action, str]]:
    """Each story's row, and the words by which it is found."""
    primaries = {key: primary_event(story) for key, story in stories.items()}
    turn_of, no_turn = (
        Turn.objects.in_bulk({primary.event.turn for primary in primaries.values()}),
        Turn(),
    )
    own = Session.objects.filter(key__in={primary.event.session for primary in primaries.values()})
    turn_ended_at = dict(own.values_list("key", "turn_ended_at"))
    for key, primary in primaries.items():
        turn = turn_of.get(primary.event.turn, no_turn)
        action = row_of(primary, stories[key], turn, turn_ended_at.get(primary.event.session))
        action.id, action.review = ids[key], _review(action, marks.get(key, ""))
        yield action, words_of(action, primary, stories[key])


def _replace(before: Collection[Action], after: list[tuple[Action, str]], seq: int) -> list[Action]:
    actions = [action for action, _ in after]
    for action in actions:
        action.changed_seq = seq
    bulk.save(actions, replacing=True)
    _index({action.id: words for action, words in after}, [action.id for action in before])
    tallies.recount(before, actions)
    return actions


def _index(words: dict[int, str], known: list[int]) -> None:
    """Most news leaves an action's text as it was, and the index is dear to change."""
    before = dict(Words.objects.filter(pk__in=known).values_list("pk", "text"))
    Words.objects.filter(pk__in=[id for id in before if before[id] != words.get(id)]).delete()
    bulk.insert(Words, ("rowid", "text"), sorted(words.items() - before.items()))


def attach(remark: Entry, seq: int) -> None:
    before = list(Action.objects.filter(key__in=remark.read_header().action))
    bulk.insert(Link, _LINK, ((each.id, remark.seq) for each in before), "ON CONFLICT DO NOTHING")
    if remark.kind == MARKED:
        after = list(map(copy, before))
        for action in after:
            action.review, action.changed_seq = _review(action, remark.read_body()["mark"]), seq
        bulk.save(after, replacing=True)
        tallies.recount(before, after)


def forget(seqs: Collection[int], seq: int) -> list[str]:
    """Work out their actions as if those entries had never been. Gives the keys of those gone.

    The caller has locked the head.
    """
    links = Link.objects.filter(entry_id__in=seqs)
    before = list(Action.objects.filter(id__in=links.values("action_id")))
    links.delete()
    Change.objects.filter(entry_id__in=seqs).delete()
    ids = {action.key: action.id for action in before}
    stories = stories_of(ids)
    after = _replace(before, list(worked_out(stories, ids, marks_of(ids))), seq)
    gone = [key for key in ids if key not in stories]
    Action.objects.filter(key__in=gone).delete()
    session_totals.update((), before, after, seq)
    return gone


def _review(action: Action, mark: str) -> str:
    if action.exception:
        return Review.EXCEPTED.value
    if mark in (Review.TRUE, Review.FALSE):
        return mark
    return Review.APPROVED.value if action.verdict == Verdict.ASKED and action.has_run else ""
