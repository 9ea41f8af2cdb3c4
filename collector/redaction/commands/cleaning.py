"""Clean a command, and any text that quotes a part of it, before they leave the device."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from collector.redaction.commands.flow import Flow, Language, MarkedText
from collector.redaction.commands.programs import PRINTERS, known_name
from collector.redaction.secrets import WITHHELD, Span, find_secrets, mask, redact, withheld

CUT_SHORT = " …"  # Ends the source of an effect, where that is long.
MOST_REPEATED = 100  # How many secrets are searched for again. Each costs a pass over the text.
WINDOW = 12  # This many characters in common make a quotation.
QUOTED_ENDS = 300  # Only this much of each end of a reason can outlast trimming.

_NAME_OR_PATH = re.compile(r"[\w./*~-]*")
_ORDINARY_WORD = re.compile(r".{0,5}|[a-z_-]{0,11}|[\d.]{0,7}", re.DOTALL)


class CleanCommand:
    """A command with its secrets masked, and with `withholds`, the text that it writes to files."""

    def __init__(self, original: str, language: Language, *, withholds: bool) -> None:
        self.original = original
        self._flow = Flow(withholds=withholds, functions={})
        spans, _ = self._flow.read(original, language)
        if self._flow.functions:  # Read it again, now that we know what its functions do.
            self._flow = Flow(withholds=withholds, functions=self._flow.functions)
            spans, _ = self._flow.read(original, language)
        self._language, self._withholds = language, withholds
        self.has_withheld = any(kind == WITHHELD for *_, kind in spans)
        self.spans = _joined(original, find_secrets(original) + spans)
        if repeats := self._repeats():
            self.spans = _joined(original, self.spans + repeats)
        self.text = mask(original, self.spans)

    @cached_property
    def secrets(self) -> list[MarkedText]:
        """Each secret that the command names, as it is spelled at each level of quoting."""
        marked = (*self._flow.words, *self._flow.scripts)
        named = (MarkedText(text, [s for s in spans if s[2] != WITHHELD]) for text, spans in marked)
        return [each for each in named if each.spans]

    def _repeats(self) -> list[Span]:
        """Find other occurrences of the secrets, where nothing marks them as secret.

        An ordinary word, or several unquoted words, could be a command, so those stay visible.
        """
        text, found = self.original, list[Span]()
        values = {
            each.text[start:end]: kind
            for each in (MarkedText(text, self.spans), *self.secrets)
            for start, end, kind in each.spans
            if kind != WITHHELD and not _ORDINARY_WORD.fullmatch(each.text, start, end)
        }
        for value, kind in list(values.items())[:MOST_REPEATED]:
            at = text.find(value)
            while at >= 0:
                if " " not in value or text[at - 1 : at] in ("'", '"'):
                    found.append((at, at + len(value), kind))
                at = text.find(value, at + len(value))
        return found

    def withholds_all_of(self, source: str) -> bool:
        part = source.removesuffix(CUT_SHORT)
        if not self.has_withheld or part in self.text:
            return False
        return self._withheld_within(part) == [(0, len(part), WITHHELD)]

    def source(self, source: str) -> str:
        """Clean an effect's source, which is one simple command and may be cut short."""
        part = source.removesuffix(CUT_SHORT)
        if not self.has_withheld or part in self.text:
            return source
        spans = self._withheld_within(part)
        if spans is None or spans == [(0, len(part), WITHHELD)]:
            # It was put together from variables, or it is in a file that turns out to be run.
            program, _, rest = part.partition(" ")
            is_printer = known_name(program) in PRINTERS
            clean = f"{program} {withheld(rest)}" if is_printer else self._clean_separately(part)
        else:
            clean = mask(part, spans)
        return clean + source[len(part) :]

    def arguments(self, program: str, arguments: list[str], source: str) -> list[str]:
        """Clean a program's arguments, in which the guard has already done the expansions."""
        if not self.has_withheld:
            return arguments
        may_be_written = self.source(source) != source or any(
            known_name(word) in PRINTERS for word in (program, *arguments)
        )

        def clean(argument: str) -> str:
            if argument in self._words:
                return self._words[argument]
            if may_be_written and argument.strip("…"):
                return withheld(argument)
            return self._clean_separately(argument) if " " in argument else argument

        return list(map(clean, arguments))

    def excerpt(self, excerpt: str) -> str:
        """Clean what a rule matched in the command, or in the text that the command writes."""
        if not self.has_withheld or excerpt in self.text:
            return excerpt
        if (spans := self._withheld_within(excerpt)) is None:
            return withheld(excerpt)
        return mask(excerpt, spans)

    def quotation(self, text: str) -> str:
        """Clean a message, such as an error, that may quote all or part of the command."""
        if not self.has_withheld:
            return text
        pieces = text.split(self.original)
        return self.text.join(map(self._without_written_text, pieces))

    def _without_written_text(self, text: str) -> str:
        middle = range(QUOTED_ENDS, len(text) - QUOTED_ENDS)
        starts = [*range(min(QUOTED_ENDS, len(text))), *range(max(middle.stop, 0), len(text))]
        spans = [(middle.start - WINDOW, middle.stop + WINDOW, WITHHELD)] if middle else []
        written = "\0".join(self._written)
        for at in starts:
            if at + WINDOW <= len(text) and text[at : at + WINDOW] in written:
                spans.append((at, at + WINDOW, WITHHELD))
            if not text[max(at - 1, 0) : at].isalnum():  # A short text counts only as a whole.
                spans += (
                    (at, end, WITHHELD)
                    for end in range(at + 3, min(at + WINDOW, len(text) + 1))
                    if text[at:end] in self._written and not text[end : end + 1].isalnum()
                )
        return mask(text, _joined(text, spans))

    def _clean_separately(self, text: str) -> str:
        return CleanCommand(text, self._language, withholds=self._withholds).text

    def _withheld_within(self, part: str) -> list[Span] | None:
        """The withheld spans of a part of any script in the command, if it is such a part."""
        text, spans = self._scripts
        if (start := text.find(part)) < 0:
            return None
        end = start + len(part)
        first = bisect_right(spans, start, key=lambda span: span[1])
        last = bisect_right(spans, end - 1, key=lambda span: span[0])
        return [(max(a, start) - start, min(b, end) - start, k) for a, b, k in spans[first:last]]

    @cached_property
    def _scripts(self) -> MarkedText:
        """The command and its nested scripts as one text, the outermost first."""
        texts, all_spans, offset = [], list[Span](), 0
        for text, spans in reversed(self._flow.scripts):
            all_spans += ((offset + a, offset + b, kind) for a, b, kind in _written_in(text, spans))
            texts.append(text)
            offset += len(text) + 1
        return MarkedText("\0".join(texts), all_spans)

    @cached_property
    def _words(self) -> dict[str, str]:
        """Each word's clean form. A word that also appears unmasked need not be masked."""
        words = sorted(self._flow.words, key=lambda word: not word.spans)
        return {text: mask(text, _written_in(text, spans)) for text, spans in words}

    @cached_property
    def _written(self) -> set[str]:
        marked = (*self._flow.words, *self._flow.scripts)
        return {text[a:b] for text, spans in marked for a, b, _ in _written_in(text, spans)}


def redact_prose(text: str) -> str:
    """Redact any text, with the secrets of the commands that it may quote."""
    if _NAME_OR_PATH.fullmatch(text):  # It is no command, and a policy has thousands of these.
        return redact(text)
    return CleanCommand(text, "prose", withholds=False).text


def _written_in(text: str, spans: Iterable[Span]) -> list[Span]:
    return _joined(text, [span for span in spans if span[2] == WITHHELD])


def _joined(text: str, spans: list[Span]) -> list[Span]:
    """Sort spans, and join those that overlap, or are words of one withheld sentence."""
    joined: list[Span] = []
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= end:
            continue
        if joined:
            first, last, earlier = joined[-1]
            is_next_word = kind == earlier == WITHHELD and not text[last:start].strip(" ")
            if start <= last or is_next_word:
                joined[-1] = (first, max(last, end), kind if kind == WITHHELD else earlier)
                continue
        joined.append((start, end, kind))
    return joined
