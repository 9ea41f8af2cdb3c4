"""Follow code once from start to end. Every branch is taken, and a parameter could be anything."""

import re

from collector.effects.languages import values
from collector.effects.languages.language import Language
from collector.effects.languages.names import Names
from collector.effects.languages.network import WIPES
from collector.effects.languages.process import ENVIRON, VARIABLE, FunctionCall, Process
from collector.effects.languages.tokens import (
    CLOSERS,
    MEMBER,
    NAME,
    STRING,
    TEXT,
    Lexer,
    Token,
    Unreadable,
)
from collector.effects.languages.values import NOTHING, OPERATORS, Value, each, per_case
from collector.effects.run import Run
from collector.effects.text.marks import CREDENTIAL, UNKNOWN

END = Token(";")
BOUNDARIES = frozenset((";", ",", "if"))
STARTS = frozenset((NAME, STRING, TEXT, "def", "for", "import", "from", *CLOSERS))
ASSIGNMENTS = frozenset(("=", *(f"{operator}=" for operator in OPERATORS)))
# These methods pass their object, or each of its items, to a callback.
VISITORS = frozenset((".each", ".forEach", ".map", ".then", ".on"))
TESTS = ("is", "not", "and", "&&", "eq", "ne")  # A value before one is tested, not shown.
IMPORTED = (NAME, MEMBER, "as", ",", "*", "(", "{")
ENDLESS_FORK = re.compile(
    r"(while\(?(True|true|1)\)?|loop|for\(;;\))(do|[:{;\s])*[\w.]{0,20}fork(\(\))?(?![\w(=])"
    r"|fork(\(\))?while\(?(fork|1|true)"
)
# Code with one of these is assumed to act on only some of the files that it lists.
CHOICES = frozenset(("if", "unless", ".filter", ".select", ".reject", "grep"))


def follow(run: Run, language: str, code: str, arguments: list[str], prints: bool = False) -> str:
    """Return what the code prints. With `prints`, that includes its result, as for `node -p`."""
    table = __import__(f"collector.effects.languages.{language}", fromlist=["LANGUAGE"])
    process = Reader(run, table.LANGUAGE, arguments)
    result = process.follow(code)
    process.show([result] if prints else [])
    return UNKNOWN + CREDENTIAL if "credential" in process.seen else UNKNOWN


class Reader(Process):
    """Each step takes its tokens off the end of `rest`, which holds them in reverse."""

    def __init__(self, run: Run, language: Language, arguments: list[str]) -> None:
        super().__init__(run, language, arguments)
        self.names = Names(language)

    def follow(self, code: str) -> Value:
        if ":memory:" in code:  # An in-memory database, however it is configured.
            self.database = [":memory:"]
        lexer = Lexer(code, self.language)
        try:
            tokens = lexer.group()
        except Unreadable:
            tokens = []
        outline = "".join(lexer.outline)
        self.run.check_download(outline)  # A download inside a string is only data.
        if not CHOICES.isdisjoint(lexer.outline):
            self.seen.add("choice")
        outer, self.names = self.names, Names(self.language)
        results = self.read(tokens)
        self.names = outer
        if "fork" in self.seen and ENDLESS_FORK.search(outline):
            self.run.operation("fork-bomb")
        for name, method in WIPES.items():
            if method.search(outline):
                self.run.operation(name, self.database)
        if {"socket", "shell"} <= self.seen:
            self.run.operation("remote-shell")
        return results[-1] if results else NOTHING

    def call(self, name: str, arguments: list[Value]) -> Value:
        def once(given: list[Value]) -> Value:
            result = self.language.calls[name](FunctionCall(self, given))
            return Value(result) if isinstance(result, str) else result or NOTHING

        return per_case(once, arguments)

    def read(self, tokens: list[Token]) -> list[Value]:
        rest, found = [END, END, *reversed(tokens)], []
        is_tested = False  # As after `if`, `not`, `typeof` and `!`.
        while len(rest) > 2:
            if rest[-1].kind in BOUNDARIES:
                is_tested = rest.pop().kind == "if"
            else:
                value = self._item(rest)
                found.append(values.as_tested(value) if is_tested else value)
                is_tested = True
        return found

    def _group(self, group: Token) -> list[Value]:
        tokens = group.inner
        kinds = [token.kind for token in tokens]
        if "for" in kinds and ";" not in kinds:  # A comprehension names its variable last.
            at = kinds.index("for")
            self.read(tokens[at:])
            return self.read(tokens[:at])
        return self.read(tokens)

    def _item(self, rest: list[Token]) -> Value:
        if rest[-2].kind != ":" or rest[-1].kind not in (NAME, STRING):
            return self._expression(rest)
        key, _ = rest.pop(), rest.pop()
        name = key.text if key.kind == NAME else self._string(key).text
        return values.keyed(name, self._expression(rest))

    def _items(self, rest: list[Token]) -> list[Value]:
        """Read a list that has no brackets."""
        found = [self._item(rest)]
        while rest[-1].kind == ",":
            rest.pop()
            found.append(self._item(rest))
        return found

    def _expression(self, rest: list[Token]) -> Value:
        value = self._operand(rest)
        while (sign := rest[-1].kind) not in BOUNDARIES and sign not in STARTS and sign != ":":
            rest.pop()
            if sign == "as":
                self.names.bind([rest.pop()] if rest[-1].kind == NAME else [], each(value))
            elif sign == "=" and value.name.startswith(VARIABLE):
                self.export(value.name.removeprefix(VARIABLE), self._expression(rest).text)
            else:
                value = per_case(OPERATORS.get(sign, values.derived), [value, self._operand(rest)])
        return values.as_tested(value) if rest[-1].text in TESTS else value

    def _operand(self, rest: list[Token]) -> Value:
        if rest[-1].kind in BOUNDARIES:
            return NOTHING
        token = rest.pop()
        if token.kind == NAME or token.kind in CLOSERS:
            if rest[-1].kind in ASSIGNMENTS:
                return self._assign(token, rest.pop().kind, rest)
            if rest[-1].kind == "=>":
                rest.pop()
                self.names.enter(token.inner or [token])
                return NOTHING
        if token.kind == NAME:
            value = self.names.get(token.text)
        elif token.kind == TEXT:
            value = Value(token.text)
        elif token.kind == STRING:
            value = self._string(token)
            while rest[-1].kind == STRING:
                value = per_case(values.added, [value, self._string(rest.pop())])
        elif token.kind in CLOSERS:
            items = self._group(token)
            is_single = token.kind == "(" and len(items) == 1 and token.inner[-1].kind != ","
            value = items[0] if is_single else per_case(values.listed, items)
        else:
            return self._statement(token, rest)
        return self._chain(value, rest)

    def _string(self, string: Token) -> Value:
        parts = []
        for part in string.inner:
            items = [Value(part.text)] if part.kind == TEXT else self._group(part)
            is_plain = len(items) == 1 and not items[0].key and items[0].items is None
            parts.append(items[0] if is_plain else values.derived(items))
        value = per_case(values.added, parts)
        quote = string.text[:-1] or string.text  # Some quotes are calls, as backticks are.
        return self.call(quote, [value]) if quote in self.language.calls else value

    def _chain(self, value: Value, rest: list[Token]) -> Value:
        """Follow the members, calls and subscripts after a value."""
        calls, name = self.language.calls, value.name
        owner: list[Value] = []
        if name.startswith(f"{ENVIRON}."):  # As after `const {HOME} = process.env`.
            value = self.item([Value(name=ENVIRON), Value(name.partition(".")[2])])
        while True:
            kind = rest[-1].kind
            if name in self.language.properties:
                value = self.call(name, owner)
            elif kind == "(" and name:
                value = self._call(name, owner, self._group(rest.pop()), value)
            elif name in calls and self.language.has_bare_calls and (kind != MEMBER or "." in name):
                arguments = self._items(rest) if kind in (NAME, STRING, TEXT, "[") else []
                value = self._call(name, owner, arguments, value)
            elif kind == "[" or (kind == "{" and name == ENVIRON):
                value = self._subscript(value, rest.pop())
            elif kind == MEMBER:
                member = rest.pop().text
                self.names.visited = each(value) if member in VISITORS else NOTHING
                name, owner = self.language.plain(value.name + member), []
                if member in calls and (name == member or name not in calls):
                    name, owner = member, [value]
                value = self.member(value, member[1:], name)
                continue
            else:
                return value
            name, owner = value.name, []

    def _subscript(self, value: Value, group: Token) -> Value:
        keys = self._group(group)
        if f"{value.name}[]" in self.language.calls:
            return self.call(f"{value.name}[]", keys)
        if group.kind == "{" and keys and keys[0].name.isidentifier():  # As in `$ENV{HOME}`.
            keys = [Value(keys[0].name)]
        return per_case(self.item, [value, *keys])

    def _call(self, name: str, owner: list[Value], arguments: list[Value], callee: Value) -> Value:
        visited, self.names.visited = self.names.visited, NOTHING
        if visited is not NOTHING and arguments and arguments[0].name in self.language.calls:
            return self.call(arguments[0].name, [visited])
        if name in self.language.calls:
            return self.call(name, owner + arguments)
        return values.part_of([callee, *arguments], self.language.plain(f"{name}()"))

    def _statement(self, token: Token, rest: list[Token]) -> Value:
        match token.kind:
            case "import" if rest[-1].kind == "(":
                return self._chain(Value(name="require"), rest)
            case "import" | "from":
                self._import(rest)
            case "for":
                self._loop(rest)
            case "def":
                self.names.bind(_taken(rest, NAME, ","), NOTHING)
                self.names.enter(rest.pop().inner if rest[-1].kind == "(" else [])
            case "|":
                self.names.enter(_taken(rest, NAME, ","))
                _taken(rest, "|")
            case "*" | "...":
                return self._operand(rest)
        return NOTHING

    def _import(self, rest: list[Token]) -> None:
        first = _taken(rest, *IMPORTED)
        if rest[-1].kind == "import":
            rest.pop()
            self.names.import_members(
                _taken(rest, *IMPORTED), "".join(token.text for token in first)
            )
        elif rest[-1].kind == "from" and rest[-2].kind == STRING:
            _, module = rest.pop(), self.language.plain(self._string(rest.pop()).text)
            for token in first:
                self.names.bind([token], Value(name=module))
        else:
            self.read(first)  # `import a as b` reads as an expression.

    def _loop(self, rest: list[Token]) -> None:
        if rest[-1].kind == "(" and any(token.kind == "in" for token in rest[-1].inner):
            rest += [END, *reversed(rest.pop().inner)]
        targets = _taken(rest, NAME, ",")
        if rest[-1].kind in CLOSERS and rest[-2].kind == "in":
            targets.append(rest.pop())
        _taken(rest, "in")
        self.names.bind(targets or [Token(NAME, "$_")], each(self._expression(rest)))

    def _assign(self, target: Token, sign: str, rest: list[Token]) -> Value:
        items = self._items(rest) if target.kind == "(" else [self._expression(rest)]
        value = items[0] if len(items) == 1 else per_case(values.listed, items)
        if sign != "=":
            value = per_case(OPERATORS[sign[:-1]], [self.names.get(target.text), value])
        self.names.bind([target], value)
        return value


def _taken(rest: list[Token], *kinds: str) -> list[Token]:
    taken = []
    while rest[-1].kind in kinds:
        taken.append(rest.pop())
    return taken
