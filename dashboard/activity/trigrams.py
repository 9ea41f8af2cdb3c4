"""Which of a search's trigrams to look up. SQLite reads a common one's whole list, to no gain."""

from typing import NamedTuple

from django.db.models import Max

from dashboard.activity.models import Action, Words
from dashboard.activity.terms import SHORTEST

SAMPLE = 200
MOST_TRIGRAMS = 8
RARE = 0.02


class Plan(NamedTuple):
    trigrams: list[str]
    share: float  # About what share of the actions has them all,
    found: int  # and how many those are.


def plan(terms: list[str]) -> Plan:
    """Those that narrow a sample of the texts down most, and then any that are rare."""
    last = Action.objects.aggregate(last=Max("id"))["last"] or 0
    ids = range(last, 0, -(last // SAMPLE + 1))
    texts = list(Words.objects.filter(pk__in=ids).values_list("text", flat=True))
    trigrams = (
        term[at : at + SHORTEST] for term in terms for at in range(len(term) - SHORTEST + 1)
    )
    having = {
        each: {n for n, text in enumerate(texts) if each in text}
        for each in dict.fromkeys(trigrams)
    }

    chosen: list[str] = []
    left = set(range(len(texts)))
    while having and len(chosen) < MOST_TRIGRAMS:
        best = min(having, key=lambda each: (len(having[each] & left), len(having[each])))
        own = having.pop(best)
        if chosen and left <= own and len(own) > RARE * len(texts):
            break
        chosen.append(best)
        left &= own
    share = (len(left) + 0.5) / (len(texts) + 1)
    return Plan(chosen, share, round(last * share))
