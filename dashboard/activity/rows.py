"""One action's row, from all that its events say."""

from datetime import datetime

from dashboard.activity.events import Event, Sighting, summary_of
from dashboard.activity.models import CHANGE, MENTION, Action, Outcome, Turn, Verdict
from dashboard.activity.outcomes import fate
from dashboard.activity.terms import folded
from dashboard.core.untrusted import mapping, storable, text, texts
from dashboard.trail.models import Entry

Story = list[tuple[Entry, Sighting]]

MOST_INDEXED_EFFECTS = 100
_STRENGTH = ["", Verdict.ALLOWED, Verdict.FLAGGED, Verdict.ASKED, Verdict.BLOCKED]
_TASKS = {"context": "Context", "repository": "Context", "injection": "Prompt", "gate": "Gate"}


def chief_of(story: Story) -> Sighting:
    """The guard's own record describes an action best, a batch's copy worse, and a remark worst."""

    def rank(sighting: Sighting) -> tuple[int, int]:
        detail = {"Ruling": 0, "Report": 0, "PostToolBatch": 1}.get(sighting.event.name, 2)
        return _STRENGTH.index(sighting.judged.verdict), detail

    return max((sighting for _, sighting in story), key=rank)


def row_of(chief: Sighting, story: Story, turn: Turn, turn_ended_at: datetime | None) -> Action:
    """`turn_ended_at` is when the last of its session's turns ended."""
    event, judged = chief.event, chief.judged
    events = [sighting.event for _, sighting in story]
    rulings = [each for each in events if each.ruling]
    reports = sorted((each for each in events if each.report), key=lambda each: not each.verdict)
    found = [each for each in reports if each.verdict]
    # The row names the rule that stopped the call.
    deciders = [judged, *rulings] if judged.verdict == Verdict.BLOCKED else [*rulings, judged]
    deciders += found if chief.kind == Action.Kind.TOOL else []
    named = [rule for decider in deciders for rule in decider.rules]
    seen = {sighting.event.name: sighting for _, sighting in story}
    tool, summary = describe(chief)
    ran = seen.get("PostToolUse") or seen.get("PostToolUseFailure")
    ran_as = summary_of(ran.call) if ran else summary
    trimmed = any(each.context.get("trimmed") for each in events)
    remarks = [text(each.ruling, "reason") for each in rulings[:1]]
    remarks += dict.fromkeys(text(each.report, "text") for each in reports)
    finding = mapping(event.context, "finding")
    began = text(event.ruling, "event"), text(finding, "kind"), text(event.body, "hook_event_name")
    happened_at = min(sighting.event.happened_at(entry.at) for entry, sighting in story)
    is_past = turn_ended_at is not None and turn_ended_at >= happened_at
    action = Action(
        key=chief.key,
        session=event.session,
        turn=event.turn,
        kind=chief.kind,
        happened_at=happened_at,
        event=next(filter(None, began), "")[:100],
        person=text(event.context, "person"),
        team=text(story[0][1].event.context, "team"),
        device=text(event.context, "device"),
        project=event.project,
        project_name=event.project.rstrip("/").rpartition("/")[2][:200],
        mode=_first(events, "permission_mode"),
        agent=_first(events, "agent_id"),
        agent_type=_first(events, "agent_type"),
        tool=tool[:200],
        server=tool[:200].split("__")[1] if tool.startswith("mcp__") else "",
        summary=summary,
        rewritten="" if trimmed or ran_as == summary else ran_as,
        judged_seq=next((e.seq for e, each in story if each is chief and judged.verdict), None),
        verdict=max((each.verdict for each in (judged, *found)), key=_STRENGTH.index),
        severity=next(filter(None, (decider.severity for decider in deciders)), ""),
        rule=next(iter(named), ""),
        would=judged.would,
        reference=text(judged.decision, "reference")[:16],
        exception=judged.exception,
        remark=". ".join(remark.rstrip(".") for remark in remarks) if reports else "".join(remarks),
        **fate(chief, seen, turn, is_past=is_past)._asdict(),
    )
    if action.has_run or (action.outcome == Outcome.UNKNOWN and action.verdict != Verdict.BLOCKED):
        action.files = _files_to_change(judged)
    return action


def _files_to_change(judged: Event) -> list[str]:
    """One effect can stand for many paths, such as all that a glob matches."""
    changes = (each for each in judged.effects if text(each, "kind") in ("write", "delete"))
    paths = (path for each in changes for path in (text(each, "path"), *texts(each, "also")))
    return [
        storable(path) for path in dict.fromkeys(paths) if path and not path.startswith("/dev/")
    ]


def words_of(action: Action, chief: Sighting, story: Story) -> str:
    """What a search looks in: all that the call names, as written and as the guard resolved it."""
    given = mapping(chief.call, "tool_input")
    parts = [action.summary, action.rewritten, action.remark]
    for name in given:
        parts += [text(given, name), *map(storable, texts(given, name))]
    parts += [text(effect, "path") for effect in chief.judged.effects[:MOST_INDEXED_EFFECTS]]
    parts += action.files
    parts += [action.project, action.tool, action.person, action.device, action.reference]
    parts += [rule for _, sighting in story for rule in sighting.event.rules]
    return f" {folded(' '.join(dict.fromkeys(parts)))} "


def _first(events: list[Event], name: str) -> str:
    return next(filter(None, (text(event.body, name) for event in events)), "")[:100]


def describe(sighting: Sighting) -> tuple[str, str]:
    """What the feed shows as the tool, and as the command or path."""
    event = sighting.event
    match sighting.kind:
        case Action.Kind.PROMPT | Action.Kind.LOOP if event.ruling:
            return sighting.kind.title(), text(event.ruling, "reason")
        case Action.Kind.LOOP:
            return "Loop", text(next(iter(event.matches), {}), "excerpt")
        case Action.Kind.PROMPT:
            return "Prompt", text(event.body, "prompt") or _matched_part(event)
        case Action.Kind.SETTINGS:
            return "Settings", CHANGE + (text(event.body, "file_path") or "a settings file")
        case Action.Kind.STOP:
            reason = text(event.ruling, "reason") or "A hook sent Claude back to work"
            return text(event.ruling, "event") or event.name, reason
        case Action.Kind.TASK:
            return _TASKS.get(text(event.report, "task"), "Notice"), text(event.report, "text")
        case Action.Kind.FIGURES:
            return "Session", text(event.report, "text")
        case Action.Kind.UNREADABLE:
            return "Unreadable", f"Unreadable event: {text(event.context, 'unreadable')}"
        case Action.Kind.FINDING:
            return "Check", text(mapping(event.context, "finding"), "text")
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
