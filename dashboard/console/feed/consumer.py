"""The feed's socket, which says what follows the browser's sequence number."""

import json
from typing import NamedTuple

from django.http import QueryDict
from django.template.loader import render_to_string

from dashboard.accounts.access_log import log_search
from dashboard.console.feed import pages
from dashboard.console.feed.sockets import Answer, QuestionConsumer
from dashboard.core.database import coalesce, in_database

FLOOD_ENTRIES = 50  # An answer that covers this many slows the next one down.


class Question(NamedTuple):
    query: str
    since: int
    shown: frozenset[int]
    kept: frozenset[int]
    whole: bool  # Asks for a whole page, after a lost connection.


class FeedConsumer(QuestionConsumer[Question]):
    noted_query = ""

    def parse(self, text: str) -> Question:
        sent = json.loads(text)
        shown, kept = sent["shown"][: pages.PAGE_SIZE], sent.get("kept", [])[: pages.MOST_BLOCKS]
        if not all(isinstance(n, int) and 0 <= n < 2**53 for n in (sent["since"], *shown, *kept)):
            raise ValueError("Not sequence numbers and ids.")
        query, whole = str(sent["query"]), bool(sent.get("whole"))
        return Question(query, sent["since"], frozenset(shown), frozenset(kept), whole)

    async def answer(self, question: Question, *, even_if_empty: bool) -> Answer | None:
        if question.query != self.noted_query:
            form = pages.FeedForm(QueryDict(question.query))
            await in_database(log_search, form, actor=self.username)
            self.noted_query = question.query
        answer, has_news = await coalesce(_render_news, question)
        return answer if has_news or even_if_empty else None


def _render_news(question: Question) -> tuple[Answer, bool]:
    query, since, shown, kept, whole = question
    rows = pages.news(pages.FeedForm(QueryDict(query)), since, shown, kept, whole=whole)
    text = render_to_string("feed/index.html#news", {"rows": rows, "query": query, "since": since})
    has_news = rows.size != since or rows.is_whole_page
    return Answer(text, rows.size - since >= FLOOD_ENTRIES), has_news
