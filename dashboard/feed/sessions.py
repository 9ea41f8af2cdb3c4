"""A session's actions in order: by turn, with each subagent's beneath the call that started it."""

from dataclasses import dataclass, field
from datetime import datetime

from dashboard.trail.models import Action, Session, Turn

PAGE_SIZE = 200
_STARTING_AGENTS = ("Agent", "Task")


@dataclass
class Line:
    """An action, a subagent's work, or the call that started a subagent with its work."""

    action: Action | None
    agent_type: str = ""
    beneath: list[Action] = field(default_factory=list)


@dataclass
class Chapter:
    """One turn, or what happened outside any."""

    at: datetime
    number: int = 0
    prompt: Action | None = None
    lines: list[Line] = field(default_factory=list)


@dataclass(frozen=True)
class Outline:
    chapters: list[Chapter]
    turns: int
    page: int
    pages: int


def outline(session: Session, page: int, at: Action | None = None) -> Outline:
    """That page of the session, or else the one that has `at`."""
    own = Action.objects.filter(session=session.key).order_by("id")
    pages = max(-(-own.count() // PAGE_SIZE), 1)
    page = own.filter(id__lt=at.id).count() // PAGE_SIZE + 1 if at else min(page, pages)
    start = (page - 1) * PAGE_SIZE
    actions = list(own[start : start + PAGE_SIZE + 1])
    following = actions.pop() if len(actions) > PAGE_SIZE else None
    actions.sort(key=lambda action: action.happened_at)

    turns = Turn.objects.filter(session=session.key).order_by("prompted_at")
    prompted = [(key, at) for key, at in turns.values_list("key", "prompted_at") if at]
    numbers = {key: number for number, (key, _) in enumerate(prompted, start=1)}
    on_page = {action.turn for action in actions}
    chapters = {
        key: Chapter(at, numbers[key])
        for key, at in prompted
        if key in on_page
        or (
            (page == 1 or at >= actions[0].happened_at)
            and (not following or at < following.happened_at)
        )
    }
    agents: dict[tuple[str, str], Line] = {}
    for action in actions:
        chapter = chapters.setdefault(action.turn, Chapter(action.happened_at))
        if action.kind == Action.Kind.PROMPT and not chapter.prompt:
            chapter.prompt = action
        elif not action.agent:
            chapter.lines.append(Line(action))
        else:
            if (key := (action.turn, action.agent)) not in agents:
                agents[key] = _line_for(action.agent_type, chapter.lines)
            agents[key].beneath.append(action)
    return Outline(sorted(chapters.values(), key=lambda each: each.at), len(prompted), page, pages)


def _line_for(agent_type: str, lines: list[Line]) -> Line:
    """No event names the call that started a subagent, so it is the first free one of its type."""
    calls = (
        line
        for line in lines
        if line.action and line.action.tool in _STARTING_AGENTS and not line.action.refused_by
        if line.action.summary in (agent_type, "") and not line.beneath
    )
    if not (line := next(calls, None)):
        lines.append(line := Line(None))
    line.agent_type = agent_type
    return line
