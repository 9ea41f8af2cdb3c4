"""Choose which of a search's trigrams to look up in the index.

SQLite reads the whole list of actions for each trigram, so a common one costs much and adds little.
"""

from typing import NamedTuple

from django.db.models import Max

from dashboard.activity.models import Action, Words
from dashboard.activity.search_terms import SHORTEST

SAMPLE = 200
MOST_TRIGRAMS = 8
RARE = 0.02


class Plan(NamedTuple):
    trigrams: list[str]
    share: float  # The estimated share of the actions that have all of them.
    found: int  # The estimated number of those actions.


def plan(terms: list[str]) -> Plan:
    """Pick the trigrams that narrow down a sample of the texts most, and then any rare ones."""
    last = Action.objects.aggregate(last=Max("id"))["last"] or 0
    ids = range(last, 0, -(last // SAMPLE + 1))
    texts = list(Words.objects.filter(pk__in=ids).values_list("text", flat=True))
    trigrams = (
        term[at : at + SHORTEST] for term in terms for at in range(len(term) - SHORTEST + 1)
    )
    texts_with = {
        each: {n for n, text in enumerate(texts) if each in text}
        for each in dict.fromkeys(trigrams)
    }

    chosen: list[str] = []
    remaining = set(range(len(texts)))
    while texts_with and len(chosen) < MOST_TRIGRAMS:
        best = min(
            texts_with, key=lambda each: (len(texts_with[each] & remaining), len(texts_with[each]))
        )
        matching = texts_with.pop(best)
        if chosen and remaining <= matching and len(matching) > RARE * len(texts):
            break
        chosen.append(best)
        remaining &= matching
    share = (len(remaining) + 0.5) / (len(texts) + 1)
    return Plan(chosen, share, round(last * share))
