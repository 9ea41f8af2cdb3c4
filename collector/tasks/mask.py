"""Keep the secrets in a tool's output from the model, and out of the recorded event."""

from __future__ import annotations

from collector.redaction.leaks import BY_NAME, in_words, live_secrets
from collector.tasks.known import known_secrets
from collector.tasks.known.search import spans_of
from collector.tasks.outputs import rewritten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.redaction.secrets import Span
    from collector.tasks.job import Job
    from collector.tasks.known.search import KnownSecret

# Their output has the whole file, for the client. The model is only told that the edit was made.
EDITS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
# Tests make these up and print them when they fail, so they are not worth stopping a session for.
OFTEN_MADE_UP = BY_NAME | {"jwt"}


def run(job: Job) -> None:
    if job.event == "PostToolUse":
        _mask_output(job)
    elif job.event == "PostToolUseFailure":
        _examine_failure(job)
    else:
        from collector.tasks import holding

        holding.refuse_while_held(job)


def without_known_secrets(job: Job, text: str) -> str:
    """For what other tasks hand to Claude."""
    return replaced(text, spans_of(_known(job), text))


def _mask_output(job: Job) -> None:
    kinds: list[str] = []
    known, is_edit = _known(job), job.call.get("tool_name") in EDITS
    given = job.call.get("tool_input")
    path = job.name_of(str(given.get("file_path", ""))) if isinstance(given, dict) else ""

    def masked(text: str) -> str:
        spans = ([] if is_edit else live_secrets(text, path)) + spans_of(known, text)
        spans = _merged(spans)
        kinds.extend(kind for *_, kind in spans)
        return replaced(text, spans)

    output = rewritten(job.call.get("tool_response"), masked)
    if kinds:
        job.replace("tool_response", output)
    if kinds and not is_edit:
        job.answer.output = output
        job.tell_claude(
            "Hookwatch replaced secrets in this output with [redacted:…]. The real values are "
            "still in their place: do not write these markers back, and do not look for the values."
        )
        job.report("found", f"Replaced {_listed(kinds)} in the output")


def _examine_failure(job: Job) -> None:
    """The client lets no hook replace this output, so all that we can do is not let it be sent."""
    known, text = _known(job), str(job.call.get("error", ""))
    by_pattern = live_secrets(text)
    if not (spans := _merged(by_pattern + spans_of(known, text))):
        return
    from collector.tasks import holding

    job.replace("error", replaced(text, spans))
    certain = [span for span in by_pattern if span[2] not in OFTEN_MADE_UP]
    certain += spans_of([secret for secret in known if not secret.name], text)
    found = _listed([kind for *_, kind in spans])
    if holding.hold(job, found, [text[start:end] for start, end, _ in certain]):
        job.report("found", f"Ended the turn, as the output of a failed call holds {found}")
    else:
        job.tell_claude(f"Hookwatch: this output seems to hold {found}. Do not use or repeat it.")
        job.report("found", f"Could not replace {found} in the output of a failed call")


def _known(job: Job) -> list[KnownSecret]:
    return known_secrets(job.state, job.probe, str(job.call.get("cwd") or ""))


def _merged(spans: list[Span]) -> list[Span]:
    if not spans:
        return spans
    from collector.redaction.secrets import merge  # It needs `re`, which is slow to load.

    return merge(spans)


def replaced(text: str, spans: list[Span]) -> str:
    if not spans:
        return text
    from collector.redaction.secrets import mask, merge

    return mask(text, merge(spans))


def _listed(kinds: list[str]) -> str:
    return ", ".join(map(in_words, dict.fromkeys(kinds)))
