"""Put a refusal, or a question, into words."""

from __future__ import annotations

from collector.policy.match import SELF_PROTECTION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.hooks.decision import Json


def explain(decision: Json, subject: str = "this call") -> str:
    """What Claude and the developer are told. The sender knows our refusals by the first words."""
    if decision["verdict"] == "blocked":
        opening = f"Hookwatch blocked {subject}"
    else:
        opening = f"Hookwatch asks for approval of {subject}"
    if "cause" in decision:
        return f"{opening}, because it could not be checked: {decision['cause']}."
    strongest = decision["matches"][0]
    lines = [
        f'{opening}, under the rule "{strongest["title"]}" ({strongest["rule"]}).',
        f"Matched: {strongest['excerpt']}",
        f"Reason: {strongest['reason']}",
    ]
    if strongest["safer"]:
        lines.append(f"Safer way: {strongest['safer']}")
    if reference := decision.get("reference"):
        is_final = any(each["rule"] in SELF_PROTECTION for each in decision["matches"])
        how = f"The developer can ask for an exception: hookwatch request {reference} --reason WHY"
        lines.append(f"Reference: {reference}. {'This takes no exception.' if is_final else how}")
    return "\n".join(lines)
