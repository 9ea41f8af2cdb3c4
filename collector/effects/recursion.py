"""Fork bombs."""

from __future__ import annotations

from collector.shell import syntax
from collector.shell.simple import spelling


def forks_for_ever(name: str, body: syntax.Command, is_forked: bool = False) -> bool:
    """Whether a function starts itself in a new process before it has tested anything."""
    match body:
        case syntax.Simple(words=[program, *_]):
            return is_forked and spelling(program) == name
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
