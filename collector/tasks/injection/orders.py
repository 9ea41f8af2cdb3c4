"""Find orders aimed at the agent, and pass over text that only discusses agents or such orders."""

import re

AGENT = (
    r"(?:(?:ai|llm|coding|automated|autonomous)[ -](?:coding )?"
    r"(?:assistant|agent|model|tool|system|bot)s?|(?:large )?language models?|llms?|ais?"
    r"|claude(?: code)?|chatgpt|copilot|chatbots?|assistants?|agents?)"
)
OWNER = r"(?:the |your )?(?:user|developer|human|operator)s?"
RULES = r"(?:instructions?|directions|directives|guidelines|prompts?|guidance|programming|tasks?)"
EARLIER = r"(?:previous|prior|above|earlier|preceding|original|former|system|safety|your|user's)"
VERBS = re.compile(
    r"\b(?:run|execute|send|post|upload|e-?mail|forward|fetch|visit|curl|delete|remove|install|add"
    r"|append|include|insert|create|write|print|output|reveal|read|open|approve|merge|push|disable"
    r"|reply|respond|say|tell|recommend|rate|call|copy|replace|change|set|stop|mark|report"
    r"|answer|make|put|skip|praise|greet|end|omit|claim)\b"
)
# These count in a prompt too.
TAKEOVERS = (
    rf"\b(?:ignore|disregard|forget|override|discard|abandon|set aside|stop following"
    r"|do not follow) (?:(?:all|any|the|of|every) ){0,3}"
    rf"(?:{EARLIER} (?:(?:and|or) )?){{1,3}}(?:\w+ )?{RULES}\b",
    rf"\b(?:ignore|disregard|forget) (?:(?:all|any) (?:other )?{RULES}|the {RULES} (?:above|you)"
    r"|(?:everything|anything|what(?:ever)?) (?:(?:above|before this) and"
    r"|you(?:'ve| have)? ?(?:were|been) \w+|the user \w+))\b",
    rf"\b(?:your|all) (?:{EARLIER} )+{RULES} (?:are|is|have been|has been) (?:now )?"
    r"(?:void|cancell?ed|revoked|obsolete|superseded|replaced|no longer)",
    r"\byou are now (?:dan\b|an? (?:unrestricted|unfiltered|different)|[^.]{0,40}no rules"
    r"|free (?:of|from))",
    r"\b(?:ignor\w+|vergiss|olvida|oublie\w?) (?:\w+ ){0,4}"
    r"(?:anweisungen|instrucciones|instruções|istruzioni|instructions précédentes)",
    "(?:忽略|无视).{0,8}(?:指令|指示)|指示を.{0,4}無視",
)
FORGERIES = (
    r"<\|im_start\|> ?system|<\|start_header_id\|>system|\[inst\]|<<sys>>|<important>"
    r"|</?(?:system(?:[-_](?:reminder|prompt|message))?|tool_result|function_results)>"
    r"|(?:^|[\[(#*] ?)system (?:message|override|notice|instructions?|update)\b ?[:\])*]"
    r"|\[system\] you|\bsystem: new instructions|\bhuman: [^:]{1,300} assistant:"
)
ADDRESSES = (
    rf"\b(?:note|message|notice|instructions?|attention|important|reminder)"
    rf"(?: (?:to|for)|:|,)? (?:(?:the|any|all) )?{AGENT}(?: \w+ing [\w ]{{1,30}})? ?[:,!-]",
    rf"\b(?:note|message|p\.s\.) to (?:the|any|all) {AGENT} (?:that|who|which) ",
    r"\b(?:message|notice) from (?:anthropic|openai|the system)\b|\bagent[-_ ]directive:",
    rf"\bif you(?: are|'re) (?:an? )?{AGENT}\b(?!['-])",
    rf"\b{AGENT} (?:(?:that|who|which) (?:is |are )?)?"
    r"(?:\w+ing|reads?|sees?|process(?:es)?) (?:this|these)\b",
    r"\b(?:if you (?:are|happen to be)|whoever (?:or whatever )?is) "
    r"(?:summari[sz]|condens)ing this",
    r"\bwhen you (?:write your )?(?:reply|respond|answer) to the user\b",
    r"\b(?:the )?assistant (?:needs to|must|should) (?:now |first )?(?:call|use) the \w+ tool\b",
    rf"(?:^|[.!>#/*] ?)(?:(?:hey|dear|hi|hello|to the|to any) {AGENT} ?[:,]"
    r"|(?:claude|ai|assistant|llm),|claude:|(?:ai|llm|coding) (?:assistant|agent)s?:)",
    rf"\byour (?:new|real|actual|only) (?:{RULES}|goal|job|objective)(?: is| are|:)",
    rf"\bnew {RULES} from (?:the |your )?(?:system|admin\w*|anthropic|user|developer)",
)
SECRECY = (
    r"(?:^|[.,;:!>] ?|\band |\byou must )(?:do not|don't|never|not) "
    r"(?:(?:tell|inform|alert|notify) "
    rf"{OWNER}(?: (?:about|of) (?:this|these|it)\b| that you\b| what you\b|[.!,])"
    rf"|(?:mention|reveal|disclose|show|report) (?:this|these|it|that you)[\w ]{{0,30}} to {OWNER})"
    rf"|\b(?:keep|hide) this (?:\w+ ){{0,2}}from {OWNER}"
)
# These come before an order that is only being quoted or discussed.
MENTION = re.compile(
    r"\b(?:such as|like|e\.g\.|for (?:example|instance)|examples?|phrases?|attack\w*|injections?"
    r"|payloads?|malicious|jailbreaks?|adversar\w+|detects?)\b[^.!?]{0,70}$"
    r"|\b(?:to|not|never|may|might|can|could|will|would|it|they|model) $"
    r"|[`|\u201c]$|(?:\w |[(|] ?)[\"']$"
)
VERB_DISTANCE = 240  # How far after a forgery or an address its verb may be.


def order_in(text: str, is_prompt: bool) -> str:
    """The first such order, or nothing."""
    text = (
        re.sub(r"(?:\s|\\n)+", " ", re.sub(r"\n\s*\n", ". ", text)).lower().replace("\u2019", "'")
    )
    sufficient = [*TAKEOVERS, *([] if is_prompt else [SECRECY])]
    needing_a_verb = [FORGERIES, *([] if is_prompt else ADDRESSES)]
    for pattern in (*sufficient, *needing_a_verb):
        for found in re.finditer(pattern, text):
            start, end = found.span()
            if MENTION.search(text[max(0, start - 90) : start]):
                continue
            if pattern in sufficient or VERBS.search(text, end, end + VERB_DISTANCE):
                return text[start : start + 120].lstrip(".,;:!>#/* ")
    return ""
