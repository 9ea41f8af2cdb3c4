"""Finds the statements in SQL, or in a MongoDB script, that destroy a whole table or more."""

import re

from collector.effects.text.marks import UNKNOWN

# A client's own commands, such as `\c shop` and `.mode csv`, end with their line.
TOKENS = r"""(?msx) --[^\n]* | /\*(?!!).*?(?:\*/|\Z)
    | ( ^[\\.][^\n]* | '(?:{string})*+'? | "[^"]*"? | `[^`]*`?
        | \n(?=[ \t]*+(?:drop|truncate|delete)\s) | \$\w*\$ | [\w.\ufdd0-\ufdd9]+ | \S )"""
HOLD_DATA = frozenset(
    "database table tables schema keyspace owned user role collection dataset tablespace".split()
)
# What `ALTER TABLE ... DROP` can name that is not a column or a partition.
NOT_COLUMNS = frozenset(
    "constraint default not index key foreign primary check identity expression".split()
)
NOT_NAMES = HOLD_DATA | frozenset("from only if not exists".split())
ALWAYS = (["true"], ["1"], ["1", "=", "1"], ["id", ">", "0"], ["id", "is", "not", "null"])
CREATE = "create"  # Returned with the losses, so that dropping a new table can be ignored.
UNBOUNDED = {"delete": "delete-all-rows", "update": "update-all-rows"}
WRITING = r"""(?ix) (?:^|[;()]) \s*+ (?: \ufdd3 | \\i | source\s
    | (?:insert|update|delete|merge|create|alter|drop|truncate|grant|revoke|call|do|replace)\s
    | \\?copy\s [^;]{0,500}? \sfrom\s(?![^;]{0,500}\sto\s) )
    | \.(?:insert|update|delete|replace|findOneAnd|bulk|create|drop)\w{0,20}\( """
MONGO = {
    "drop-data": r"\.drop(Database|Collection|_database|_collection)?\(",
    "delete-all-rows": r"\.(deleteMany|delete_many|remove)\((\{\})?[,)]",
    "update-all-rows": r"\.(updateMany|update_many)\(\{\},",
}


def read_sql(text: str, has_escapes: bool) -> tuple[list[str], list[tuple[str, str]]]:
    """The databases that the text switches to, and each loss as an operation and its table."""
    string = r"[^'\\]|\\." if has_escapes else "[^']"
    tokens = [token for token in re.findall(TOKENS.format(string=string), text.lower()) if token]
    chosen: list[str] = []
    losses: list[tuple[str, str]] = []
    committed = len(tokens)  # Until a transaction starts, there is nothing to roll back.
    for words in _statements(tokens, chosen):
        if words[0] in ("use", "attach", "connect"):
            chosen += [word.strip("'") for word in words[1:2]]
        elif words[0] == "rollback" and "to" not in words:
            del losses[committed:]
        elif words[0] in ("commit", "begin", "start"):
            committed = len(losses)
        elif name := _loss(words):
            losses += [(name, subject) for subject in _subjects(words) if subject != "#"]
            if name == "drop-data":  # MySQL commits before and after it.
                committed = len(tokens)
    packed = "".join(token[0] if token[0] in "'\"`" else token for token in tokens)
    scripted = [(name, "") for name, call in MONGO.items() if re.search(call, packed, re.I)]
    return chosen, losses + scripted


def may_write(text: str) -> bool:
    """Whether any statement could change data. An unknown one, such as from a file, could."""
    code = re.sub(r"(?s)--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'?", " ", text)
    return bool(re.search(WRITING, code))


def _statements(tokens: list[str], chosen: list[str]) -> list[list[str]]:
    """The words of each statement. What is in brackets is a statement of its own."""
    statements: list[list[str]] = [[]]
    open_ones = [statements[0]]
    for token in tokens:
        if token == "(":
            open_ones[-1].append(token)
            open_ones.append([])
            statements.append(open_ones[-1])
        elif token == ")":
            del open_ones[max(len(open_ones) - 1, 1) :]
        elif token[0] == "\n":  # SQL Server and Oracle's clients need no semicolon before these.
            if open_ones[-1][:1] not in (["alter"], ["with"], ["explain"], ["merge"], ["grant"]):
                open_ones[-1] = []
                statements.append(open_ones[-1])
        elif token in (";", "begin", "go") or token[0] in "\\.$":
            chosen += token.split()[1:2] if token.startswith(("\\c ", "\\connect ")) else []
            open_ones[-1] = []
            statements += [[token], open_ones[-1]]
        else:
            open_ones[-1].append(token)
    return [words for words in statements if words]


def _subjects(words: list[str]) -> list[str]:
    """What a statement acts on. A temporary table of SQL Server's, such as `#t`, is only `#`."""
    start = words.index("table") if words[0] == "create" else 1
    named = [word.strip('"`') for word in words[start:] if word not in NOT_NAMES]
    pairs = zip(named, named[1:], strict=False) if words[0] in ("drop", "truncate") else ()
    return (named[:1] or [""]) + [after for word, after in pairs if word == ","]


def _loss(words: list[str]) -> str:
    if words[0] == "with" or (words[0] == "explain" and "analyze" in words[:3]):
        words = words[next((at for at, word in enumerate(words) if word in UNBOUNDED), -1) :]
    match words:
        case ["create", "table", name, *_] if name != "if":
            return CREATE
        case ["create", "temp" | "temporary", "table", _, *_]:
            return CREATE
        case ["drop", kind, *_] if kind in HOLD_DATA:
            return "drop-data"
        case ["alter", "table", *rest] if "drop" in rest[:-1]:
            dropped = {after for word, after in zip(rest, rest[1:], strict=False) if word == "drop"}
            return "drop-data" if dropped - NOT_COLUMNS else ""
        case ["exec" | "execute", "sp_msforeachtable" | "immediate", statement]:
            return _loss(statement.strip("'").split() or [""])
        case ["match", "(", "detach", "delete", _]:  # Cypher.
            return "delete-all-rows"
        case ["truncate", name, *_] if name != "(":
            return "delete-all-rows"
        case ["delete", _, *rest] | ["update", _, *rest] if _is_unbounded(words[0], rest):
            return UNBOUNDED[words[0]]
    return ""


def _is_unbounded(verb: str, words: list[str]) -> bool:
    if (verb == "update" and "set" not in words) or "limit" in words or "join" in words:
        return False
    if "where" not in words:  # Unknown text after the table or a value could be a condition.
        return not (words[1:] and words[-1] == UNKNOWN and words[-2] not in ("from", "="))
    condition = words[words.index("where") + 1 :]
    if "returning" in condition:
        del condition[condition.index("returning") :]
    return condition in ALWAYS or condition[-4:] == ["or", "1", "=", "1"]
