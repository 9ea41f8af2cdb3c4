"""The feed's socket, which says what follows the browser's sequence number."""

import json
from dataclasses import dataclass

from django.http import QueryDict
from django.template.loader import render_to_string

from dashboard.accounts.looks import note_search
from dashboard.database import in_database
from dashboard.feed import pages
from dashboard.feed.sockets import AnsweringConsumer


@dataclass(frozen=True)
class Question:
    query: str
    since: int
    shown: list[int]
    kept: list[int]


class FeedConsumer(AnsweringConsumer[Question]):
    def parse(self, text: str) -> Question:
        sent = json.loads(text)
        shown, kept = sent["shown"][: pages.PAGE_SIZE], sent.get("kept", [])[: pages.MOST_BLOCKS]
        if not all(isinstance(n, int) and 0 <= n < 2**53 for n in (sent["since"], *shown, *kept)):
            raise ValueError("Not sequence numbers and ids.")
        return Question(str(sent["query"]), sent["since"], shown, kept)

    async def answer(self, question: Question, *, even_if_empty: bool) -> str:
        return await in_database(_render_news, question, self.username, even_if_empty)


def _render_news(question: Question, username: str, even_if_empty: bool) -> str:
    form = pages.FeedForm(QueryDict(question.query))
    note_search(form, actor=username)
    rows = pages.news(form, question.since, question.shown, question.kept)
    if rows.size == question.since and not even_if_empty:
        return ""
    context = {"rows": rows, "query": question.query, "since": question.since}
    return render_to_string("feed/index.html#news", context)
