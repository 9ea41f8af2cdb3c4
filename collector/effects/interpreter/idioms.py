"""What the shape of a command says, before any of it is followed."""

from __future__ import annotations

from collector.effects.programs.hiding_filters import hides_values
from collector.effects.programs.readers import FILTERS
from collector.shell import syntax
from collector.shell.simple import spelling

PLAIN = (syntax.Text, syntax.Parameter)


def masked_stages(pipeline: syntax.Pipeline) -> int:
    """How many of the first stages only feed a mask, as in `grep DB_ .env | cut -d= -f1`."""
    for at, stage in enumerate(pipeline.commands):
        if not isinstance(stage, syntax.Simple) or not stage.words:
            break
        program, *args = map(spelling, stage.words)
        if hides_values(program, args):
            return at
        is_plain = all(isinstance(part, PLAIN) for word in stage.words for part in word)
        writes = any(each.descriptor != "2" and ">" in each.operator for each in stage.redirects)
        if writes or program not in FILTERS or not is_plain:
            break
    return 0


def loads_variables(command: syntax.Simple) -> bool:
    """As `export $(cat .env)` does."""
    match command.words:
        case [program, [syntax.Substitution()], *_]:
            return spelling(program) in ("export", "env")
    return False


def plain_arguments(body: syntax.Command) -> list[str]:
    """Those of the first command, which say where `$(vault read prod/db)` has its value from."""
    match body:
        case syntax.Sequence(steps=[(_, first), *_]) | syntax.Pipeline(commands=[first, *_]):
            return plain_arguments(first)
        case syntax.Simple():
            return list(map(spelling, body.words[1:]))
    return []


def _program_name(word: syntax.Word) -> str:
    match [part for part in word if not isinstance(part, syntax.Text) or part.value]:
        case [syntax.Parameter(name="0", operator="")]:
            return "$0"
    return spelling(word)


def forks_for_ever(name: str, body: syntax.Command, is_forked: bool = False) -> bool:
    """Whether a function, or a script as `$0`, forks a copy of itself before any test."""
    match body:
        case syntax.Simple(words=[program, *_]):
            return is_forked and _program_name(program) == name
        case syntax.Pipeline():
            return any(forks_for_ever(name, stage, True) for stage in body.commands)
        case syntax.Subshell():
            return forks_for_ever(name, body.body, True)
        case syntax.Redirected():
            return forks_for_ever(name, body.body, is_forked)
        case syntax.Sequence():
            for operator, step in body.steps:
                if operator != ";" or isinstance(step, syntax.Choice | syntax.Sequence):
                    break
                if forks_for_ever(name, step, is_forked):
                    return True
    return False
