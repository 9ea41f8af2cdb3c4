"""Replace the secrets in a tool's output before the model sees it."""

from collector.policy.leaks import in_words, live_secrets
from collector.workflow.job import Job
from collector.workflow.outputs import rewritten


def run(job: Job) -> None:
    kinds: list[str] = []
    path = job.name_of(str(job.call["tool_input"].get("file_path", "")))

    def masked(text: str) -> str:
        if not (spans := live_secrets(text, path)):
            return text
        from collector.policy.secrets import mask

        kinds.extend(kind for *_, kind in spans)
        return mask(text, spans)

    output = rewritten(job.call.get("tool_response"), masked)
    if kinds:
        job.answer.output = job.call["tool_response"] = output
        job.tell_claude(
            "Hookwatch replaced secrets in this output with [redacted:…]. The real values are "
            "still in their place: do not write these markers back, and do not look for the values."
        )
        job.report(
            "found", f"Replaced {', '.join(map(in_words, dict.fromkeys(kinds)))} in the output"
        )
