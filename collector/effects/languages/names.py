"""What the names in a piece of code stand for. There is one scope, and the last binding holds."""

from collector.effects.languages.language import Language
from collector.effects.languages.tokens import CLOSERS, NAME, Token
from collector.effects.languages.values import NOTHING, Value, item_at, per_case


class Names:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.bound: dict[str, Value] = {}
        self.visited = NOTHING  # The argument for the next callback, as from `forEach`.

    def get(self, name: str) -> Value:
        return self.bound.get(name) or Value(name=self.language.plain(name))

    def bind(self, tokens: list[Token], value: Value) -> None:
        """Assign a value to one name, or unpack it into several."""
        targets = [token for token in tokens if token.kind == NAME or token.kind in CLOSERS]
        for at, target in enumerate(targets):
            part = value if len(targets) == 1 else per_case(item_at, [value, Value(str(at))])
            if target.kind == NAME:
                self.bound[target.text] = part
            elif target.kind == "{":
                self.import_members(target.inner, part.name)
            else:
                self.bind([*target.inner, Token(NAME)], part)  # Even `[a]` takes a part.

    def enter(self, parameters: list[Token]) -> None:
        self.bind(parameters, NOTHING)
        self.bind(parameters[:1], self.visited)
        self.visited = NOTHING

    def import_members(self, tokens: list[Token], module: str) -> None:
        """Bind the members of a module, as `a, b as c`, `{a, b: c}` and `*` do."""
        name = previous = ""
        for token in tokens:
            if token.kind == NAME:
                if previous not in ("as", ":"):
                    name = self.language.plain(f"{module}.{token.text}")
                self.bound[token.text] = Value(name=name)
            elif token.kind == "*":
                for known in self.language.calls:
                    self.bound[known.removeprefix(f"{module}.")] = Value(name=known)
            self.import_members(token.inner, module)
            previous = token.kind
