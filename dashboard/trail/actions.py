"""Derive actions from entries. An action is worked out afresh whenever news of it arrives."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Max

from dashboard.trail.events import (
    DEVICE_KINDS,
    Event,
    Sighting,
    fingerprint,
    mapping,
    summary_of,
    text,
)
from dashboard.trail.models import CHANGE, MENTION, Action, Entry, Outcome, Turn, Verdict
from dashboard.trail.outcomes import fate

Link = Action.entries.through
Story = list[tuple[Entry, Sighting]]

_STRENGTH = ["", Verdict.ALLOWED, Verdict.FLAGGED, Verdict.ASKED, Verdict.BLOCKED]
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

    turns = _update_turns([event for _, event in events])
    undecided = Action.objects.filter(turn__in=turns, outcome=Outcome.UNKNOWN)
    known = Action.objects.filter(key__in=news) | undecided
    ids = dict(known.order_by().values_list("key", "id"))
    stories = _earlier_stories(ids)
    last_id = Action.objects.aggregate(last=Max("id"))["last"] or 0
    for key, story in news.items():
        stories[key] += story
        if key not in ids:
            ids[key] = last_id = last_id + 1

    chiefs = {key: max((seen for _, seen in story), key=_rank) for key, story in stories.items()}
    turn_of = Turn.objects.in_bulk({chief.event.turn for chief in chiefs.values()})
    actions = []
    for key, chief in chiefs.items():
        action = _action(chief, stories[key], turn_of.get(chief.event.turn, Turn()))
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


def _update_turns(events: list[Event]) -> list[str]:
    """Note what `events` say about their turns, and give the keys of those turns."""
    names = ("Stop", "StopFailure", "SessionEnd", "Interrupt", "PermissionRequest")
    telling = [event for event in events if event.name in names]
    turns = Turn.objects.in_bulk({event.turn for event in telling})
    for event in telling:
        turn = turns.setdefault(event.turn, Turn(key=event.turn))
        if event.name == "PermissionRequest":
            turn.dialogs.append(fingerprint(event.body))
        elif event.name == "Interrupt":
            turn.dismissed |= text(event.body, "reason") == "permission_denied"
        else:
            turn.ended = True
    Turn.objects.bulk_create(
        turns.values(),
        update_conflicts=True,
        unique_fields=["key"],
        update_fields=["ended", "dismissed", "dialogs"],
    )
    return list(turns)


def _earlier_stories(ids: dict[str, int]) -> dict[str, Story]:
    stories: dict[str, Story] = defaultdict(list)
    linked = Link.objects.filter(action_id__in=ids.values()).values("entry_id")
    for entry in Entry.objects.filter(seq__in=linked).order_by("seq"):
        for sighting in Event(entry.read_body()).sightings():
            if sighting.key in ids:
                stories[sighting.key].append((entry, sighting))
    return stories


def _rank(sighting: Sighting) -> tuple[int, int]:
    """The guard's own record describes an action best, a batch's copy worse, and a ruling worst."""
    detail = {"Ruling": 0, "PostToolBatch": 1}.get(sighting.event.name, 2)
    return _STRENGTH.index(sighting.judged.verdict), detail


def _action(chief: Sighting, story: Story, turn: Turn) -> Action:
    event, judged = chief.event, chief.judged
    rulings = [sighting.event for _, sighting in story if sighting.event.ruling]
    # The row names the rule that stopped the call.
    deciders = [judged, *rulings] if judged.verdict == Verdict.BLOCKED else [*rulings, judged]
    rules = list(dict.fromkeys(rule for decider in deciders for rule in decider.rules))
    seen = {sighting.event.name: sighting for _, sighting in story}
    tool, summary = describe(chief)
    ran = seen.get("PostToolUse") or seen.get("PostToolUseFailure")
    ran_as = summary_of(ran.call) if ran else summary
    trimmed = any(sighting.event.context.get("trimmed") for _, sighting in story)
    action = Action(
        key=chief.key,
        turn=event.turn,
        kind=chief.kind,
        happened_at=min(sighting.event.time or entry.logged_at for entry, sighting in story),
        person=text(event.context, "person"),
        device=text(event.context, "device"),
        project=event.project,
        tool=tool[:200],
        summary=summary,
        rewritten="" if trimmed or ran_as == summary else ran_as,
        judged_seq=next((e.seq for e, each in story if each is chief and judged.verdict), None),
        verdict=judged.verdict,
        severity=next(filter(None, (decider.severity for decider in deciders)), ""),
        rule=next(iter(rules), ""),
        would=judged.would,
        ruling=text(rulings[0].ruling, "reason") if rulings else "",
        **fate(chief, seen, turn)._asdict(),
    )
    searched = (summary, action.rewritten, tool, action.project, action.person, action.device)
    action.text = "\n".join((*searched, *rules)).casefold()
    return action


def describe(sighting: Sighting) -> tuple[str, str]:
    """What the feed shows as the tool, and as the command or path."""
    event = sighting.event
    match sighting.kind:
        case Action.Kind.PROMPT | Action.Kind.LOOP if event.ruling:
            return sighting.kind.title(), text(event.ruling, "reason")
        case Action.Kind.LOOP:
            return "Loop", text(next(iter(event.matches), {}), "excerpt")
        case Action.Kind.PROMPT:
            return "Prompt", _matched_part(event)
        case Action.Kind.SETTINGS:
            return "Settings", CHANGE + (text(event.body, "file_path") or "a settings file")
        case Action.Kind.STOP:
            reason = text(event.ruling, "reason") or "A hook sent Claude back to work"
            return text(event.ruling, "event") or event.name, reason
        case Action.Kind.UNREADABLE:
            return "Unreadable", f"Unreadable event: {text(event.context, 'unreadable')}"
        case Action.Kind.GAP:
            gap = mapping(event.context, "gap")
            count = f" ({gap['events']!r})" if "events" in gap else ""
            return "Gap", f"Events lost{count}: {text(gap, 'cause')}"
    return text(sighting.call, "tool_name"), summary_of(sighting.call)


def _matched_part(prompt: Event) -> str:
    """The words that a rule matched, or the file that the prompt would attach."""
    excerpt = text(next(iter(prompt.matches), {}), "excerpt")
    for effect in prompt.effects:
        if text(effect, "source") == excerpt and (path := text(effect, "path")):
            return MENTION + path
    return excerpt
