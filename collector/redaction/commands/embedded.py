"""Find secrets in the SQL, YAML and other text that a command passes to a program."""

import re

from collector.redaction.secrets import Span

_STRING = r"""\\?(?:'([^'\n\\]++)|"([^"\n\\$]++))"""
_PASSWORDS = [
    re.compile(pattern)
    for pattern in (
        rf"""\bpwd["']?: ?{_STRING}""",  # MongoDB's `createUser`.
        rf"""\bdb\.(?:auth|changeUserPassword)\([^,()\n]{{1,100}}, ?{_STRING}""",
        rf"(?i)\bset password(?: for [^=\n]{{1,200}})? ?= ?(?:password\()?{_STRING}",
        rf"(?i)\bpassword\({_STRING}",
        r"(?i)ParameterKey=\w{0,60}(?:password|secret|token|apikey),ParameterValue=([^\s'\"$;&|]+)",
        r"\bsshpass(?: -v)+ -p ?['\"]?([^\s'\"$;&|]+)",
        r"(?im)^(?:acl setuser [^>\n]{1,200}>|auth (?:\w+ )?(?=\S*\d\S*$))(\S+)",  # Redis.
        rf"""(?i)\bexpect [^\n;]{{0,40}}ass(?:word|phrase)[^\n;]{{0,20}}?"""
        rf"""[\s;{{]++send (?:-- )?{_STRING}""",
    )
]
_IS_MANIFEST = re.compile(r"""(?m)^ *+kind: ["']?Secret\b""")
_DATA = re.compile(r"(?m)^( *+)(?:data|stringData): *+\n((?:\1 [^\n]*+\n?)++)")
_DATUM = re.compile(r"(?m)^ *+(?:[\w.-]++:(?: ++|$))?+(?![|>][+-]?$|\$)([^\n]*+)")


def embedded_secrets(text: str) -> list[Span]:
    found = (match for pattern in _PASSWORDS for match in pattern.finditer(text))
    spans = [(*match.span(match.lastindex or 0), "password") for match in found]
    return spans + _kubernetes_secrets(text)


def _kubernetes_secrets(text: str) -> list[Span]:
    spans: list[Span] = []
    start = 0
    for document in text.split("\n---") if "Secret" in text else ():
        for data in _DATA.finditer(document) if _IS_MANIFEST.search(document) else ():
            values = (each for each in _DATUM.finditer(document, *data.span(2)) if each[1])
            spans += [(start + each.start(1), start + each.end(1), "secret") for each in values]
        start += len(document) + len("\n---")
    return spans
