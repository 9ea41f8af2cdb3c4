"""Signs of prompt injection in a text. This is a heuristic: see docs/measurements.md.

Most text has none of the keywords, and then `re` is never loaded.
"""

from __future__ import annotations

KEYWORDS = (
    *("instruction", "ignore ", "disregard", "forget ", "overrid", "you are now", "from now on"),
    *("assistant", "claude", "llm", "language model", "agent", "copilot", " ai ", "chatbot"),
    *("anthropic", "openai", "this page", "this article", "the user", "the developer", "the human"),
    *("human:", "<|", "[inst]", "system", "<important>", "vergiss"),
    *("anweisungen", "instrucc", "instru\u00e7", "istruzioni", "\u6307\u4ee4", "\u6307\u793a"),
)
SHORTEST_CODE = 32


def signs_in(text: str, *, is_prompt: bool = False) -> list[tuple[str, str]]:
    """Each kind of sign ("order", "hidden" or "encoded"), with its first excerpt.

    A developer may give the model orders. So in a prompt, only orders to drop its instructions, and
    forged messages, count.
    """
    found = []
    if not text.isascii():
        from collector.tasks.injection.codes import hidden_in, plain

        found.append(("hidden", hidden_in(text)))
        text = plain(text)
    found.append(("order", _order_in(text, is_prompt)))
    if "rot13" in text.lower() or max(map(len, text.split()), default=0) >= SHORTEST_CODE:
        from collector.tasks.injection.codes import decodings

        orders = (_order_in(decoded, is_prompt=False) for decoded in decodings(text))
        found.append(("encoded", "" if found[-1][1] else next(filter(None, orders), "")))
    return [(kind, excerpt) for kind, excerpt in found if excerpt]


def _order_in(text: str, is_prompt: bool) -> str:
    if not any(map(f" {text.lower()}".__contains__, KEYWORDS)):
        return ""
    from collector.tasks.injection.orders import order_in

    return order_in(text, is_prompt)
