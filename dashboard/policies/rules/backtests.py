"""Replay stored actions under a policy that is not yet published, newest first."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain
from typing import Any

from django.db.models import Max, OuterRef, Subquery
from django.utils import timezone

from dashboard.activity.models import Action
from dashboard.devices.models import Person
from dashboard.policies.rules import sandbox
from dashboard.policies.rules.differences import revision
from dashboard.policies.rules.models import Backtest, PublishedPolicy
from dashboard.policies.rules.sandbox.replay import Result, Stored, replay
from dashboard.trail import bulk
from dashboard.trail.models import Entry

Json = dict[str, Any]

MOST_SAMPLES = 5
SLICE = 15_000
SLICE_BYTES = 32 * 1024 * 1024
JUDGED_KINDS = (Action.Kind.TOOL, Action.Kind.PROMPT, Action.Kind.SETTINGS, Action.Kind.LOOP)
# Strongest first.
SHIFTS = {
    "blocked": "Newly blocked",
    "asked": "Newly asked about",
    "would block": "Flagged in monitor mode, and blocked once enforced",
    "would ask": "Flagged in monitor mode, and asked about once enforced",
    "flagged": "Newly flagged",
    "allowed": "Newly allowed",
}
CAUSES = {
    "redacted": "had a secret redacted where a changed rule looks",
    "trimmed": "were trimmed to fit",
    "withheld": "depend on text that stays on the device, such as a prompt",
    "unchecked": "were never checked by the guard",
    "slow": "took more than 2 seconds to match",
}


@dataclass(frozen=True)
class Group:
    before: str
    after: str
    people: list[tuple[str, int]]
    rules: list[tuple[str, int]]
    samples: list[Action]

    @property
    def title(self) -> str:
        return SHIFTS[self.after]

    @property
    def count(self) -> int:
        return sum(count for _, count in self.people)


def start(policy: Json, days: int) -> Backtest:
    now = timezone.now()
    Backtest.objects.filter(started_at__lt=now - timedelta(days=7)).delete()
    since, last = now - timedelta(days=days), Action.objects.aggregate(last=Max("id"))["last"] or 0
    actions = Action.objects.filter(kind__in=JUDGED_KINDS, happened_at__gte=since, id__lte=last)
    return Backtest.objects.create(
        revision=revision(policy),
        document=json.dumps(policy),
        against=PublishedPolicy.objects.latest(),
        since=since,
        total=actions.count(),
        below=last + 1,
    )


def latest_of(policy: Json) -> Backtest | None:
    return Backtest.objects.filter(revision=revision(policy)).order_by("pk").last()


def advance(backtest: Backtest) -> None:
    """Do the next slice. If two pages ask at once, one's work is dropped and none counts twice."""
    if backtest.is_finished:
        return
    done, tally, below = 0, backtest.tally, 0
    if actions := _next_slice(backtest):
        results = _replay_in_halves(actions, backtest.against.read(), json.loads(backtest.document))
        for action, result in zip(actions, results, strict=False):
            if isinstance(result, str):
                unjudged = tally.setdefault("unjudged", {})
                unjudged[result] = unjudged.get(result, 0) + 1
            elif result:
                _count(tally.setdefault("groups", {}), action, *result)
        done = len(results)
        below = actions[done - 1].id if backtest.done + done < backtest.total else 0
    Backtest.objects.filter(pk=backtest.pk, below=backtest.below).update(
        done=backtest.done + done, tally=tally, below=below
    )
    backtest.refresh_from_db()


def _replay_in_halves(actions: list[Stored], before: Json, after: Json) -> list[Result]:
    """On two cores. Each takes every other action, so that both get about as far in their time."""
    with ThreadPoolExecutor() as pool:
        halves = (actions[0::2], actions[1::2])
        even, odd = pool.map(lambda half: sandbox.run(replay, half, before, after), halves)
    return [*chain.from_iterable(zip(even, odd, strict=False)), *even[len(odd) : len(odd) + 1]]


def _count(groups: Json, action: Stored, *shift: str) -> None:
    old, new, rule = shift
    group = groups.setdefault(f"{old}>{new}", {"people": {}, "rules": {}, "samples": []})
    group["people"][action.person] = group["people"].get(action.person, 0) + 1
    group["rules"][rule] = group["rules"].get(rule, 0) + 1
    # The first of each rule's is shown too, so that a rare one is not drowned.
    if len(group["samples"]) < MOST_SAMPLES or (
        group["rules"][rule] == 1 and len(group["samples"]) < 4 * MOST_SAMPLES
    ):
        group["samples"].append(action.id)


@bulk.snapshot()
def _next_slice(backtest: Backtest) -> list[Stored]:
    teams = dict(Person.objects.values_list("email", "team"))
    rows = (
        Action.objects.filter(kind__in=JUDGED_KINDS, happened_at__gte=backtest.since)
        .filter(id__lt=backtest.below)
        .annotate(body=Subquery(Entry.objects.filter(seq=OuterRef("judged_seq")).values("body")))
        .values_list("id", "person", "body")[:SLICE]
    )
    actions, size = [], 0
    for id, person, body in rows.iterator(chunk_size=500):
        actions.append(Stored(id, person, teams.get(person, ""), body and bytes(body)))
        if (size := size + len(body or "")) > SLICE_BYTES:
            break
    return actions


def groups(backtest: Backtest) -> list[Group]:
    found = []
    for shift, counts in backtest.tally.get("groups", {}).items():
        people, rules = (Counter(counts[name]).most_common() for name in ("people", "rules"))
        samples = list(Action.objects.filter(id__in=counts["samples"]))
        before, _, after = shift.partition(">")
        found.append(Group(before, after, people, rules, samples))
    return sorted(found, key=lambda group: (list(SHIFTS).index(group.after), -group.count))


def unjudged(backtest: Backtest) -> list[tuple[int, str]]:
    counts = backtest.tally.get("unjudged", {})
    return [(counts[cause], words) for cause, words in CAUSES.items() if cause in counts]
