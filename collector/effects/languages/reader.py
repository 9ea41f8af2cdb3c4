"""Follow code once from start to end. Every branch is taken, and a parameter could be anything."""

from __future__ import annotations

from collector.effects.languages import values
from collector.effects.languages.names import Names
from collector.effects.languages.process import ENVIRON, VARIABLE, Process
from collector.effects.languages.tokens import CLOSERS, MEMBER, NAME, STRING, TEXT, Token
from collector.effects.languages.values import NOTHING, OPERATORS, Value, each, lifted
from collector.effects.run import Run
from collector.effects.text.marks import CREDENTIAL, UNKNOWN

END = Token(";")
BOUNDARIES = frozenset((";", ",", "if"))
STARTS = frozenset((NAME, STRING, TEXT, "def", "for", "import", "from", *CLOSERS))
ASSIGNMENTS = frozenset(("=", *(f"{operator}=" for operator in OPERATORS)))
# These methods hand their object, or each of its items, to a function.
VISITORS = frozenset((".each", ".forEach", ".map", ".then", ".on"))
TESTS = ("is", "not", "and", "&&", "eq", "ne")  # What comes before these is only tested.
IMPORTED = (NAME, MEMBER, "as", ",", "*", "(", "{")


def follow(run: Run, language: str, code: str, arguments: list[str], prints: bool = False) -> str:
    """Give what the code prints. With `prints`, that includes its result, as for `node -p`."""
    table = __import__(f"collector.effects.languages.{language}", fromlist=["LANGUAGE"])
    process = Process(run, table.LANGUAGE, arguments)
    result = process.follow(code)
    process.show([result] if prints else [])
    return UNKNOWN + CREDENTIAL * ("credential" in process.seen)


class Reader:
    """Each step takes its tokens off the end of `rest`, which holds them in reverse."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self.language = process.language
        self.names = Names(process.language)

    def read(self, tokens: list[Token]) -> list[Value]:
        rest, found = [END, END, *reversed(tokens)], []
        is_tested = False  # As after `if`, `not`, `typeof` and `!`.
        while len(rest) > 2:
            if rest[-1].kind in BOUNDARIES:
                is_tested = rest.pop().kind == "if"
            else:
                value = self._item(rest)
                found.append(values.concealed(value) if is_tested else value)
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
        """A list without brackets."""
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
                self.process.export(value.name.removeprefix(VARIABLE), self._expression(rest).text)
            else:
                value = lifted(OPERATORS.get(sign, values.derived), [value, self._operand(rest)])
        return values.concealed(value) if rest[-1].text in TESTS else value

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
                value = lifted(values.added, [value, self._string(rest.pop())])
        elif token.kind in CLOSERS:
            items = self._group(token)
            is_single = token.kind == "(" and len(items) == 1 and token.inner[-1].kind != ","
            value = items[0] if is_single else lifted(values.listed, items)
        else:
            return self._statement(token, rest)
        return self._chain(value, rest)

    def _string(self, string: Token) -> Value:
        parts = []
        for part in string.inner:
            items = [Value(part.text)] if part.kind == TEXT else self._group(part)
            is_plain = len(items) == 1 and not items[0].key and items[0].items is None
            parts.append(items[0] if is_plain else values.derived(items))
        value = lifted(values.added, parts)
        quote = string.text[:-1] or string.text  # Some quotes are calls, as backticks are.
        return self.process.call(quote, [value]) if quote in self.language.calls else value

    def _chain(self, value: Value, rest: list[Token]) -> Value:
        """Follow the members, calls and subscripts after a value."""
        calls, name = self.language.calls, value.name
        owner: list[Value] = []
        if name.startswith(f"{ENVIRON}."):  # As after `const {HOME} = process.env`.
            value = self.process.item([Value(name=ENVIRON), Value(name.partition(".")[2])])
        while True:
            kind = rest[-1].kind
            if name in self.language.properties:
                value = self.process.call(name, owner)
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
                value = self.process.member(value, member[1:], name)
                continue
            else:
                return value
            name, owner = value.name, []

    def _subscript(self, value: Value, group: Token) -> Value:
        keys = self._group(group)
        if f"{value.name}[]" in self.language.calls:
            return self.process.call(f"{value.name}[]", keys)
        if group.kind == "{" and keys and keys[0].name.isidentifier():  # As in `$ENV{HOME}`.
            keys = [Value(keys[0].name)]
        return lifted(self.process.item, [value, *keys])

    def _call(self, name: str, owner: list[Value], arguments: list[Value], callee: Value) -> Value:
        visited, self.names.visited = self.names.visited, NOTHING
        if visited is not NOTHING and arguments and arguments[0].name in self.language.calls:
            return self.process.call(arguments[0].name, [visited])
        if name in self.language.calls:
            return self.process.call(name, owner + arguments)
        return values.obscured([callee, *arguments], self.language.plain(f"{name}()"))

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
            self.names.take(_taken(rest, *IMPORTED), "".join(token.text for token in first))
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
        value = items[0] if len(items) == 1 else lifted(values.listed, items)
        if sign != "=":
            value = lifted(OPERATORS[sign[:-1]], [self.names.get(target.text), value])
        self.names.bind([target], value)
        return value


def _taken(rest: list[Token], *kinds: str) -> list[Token]:
    taken = []
    while rest[-1].kind in kinds:
        taken.append(rest.pop())
    return taken
