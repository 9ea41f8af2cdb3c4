"""Write our entries into Claude Code's settings. These names are `interface.Settings`."""

# ruff: noqa: F401
# mypy: implicit-reexport
from collector.agents.claude.events import RECORDED
from collector.agents.claude.settings.compiler import (
    OLDEST_CLIENT,
    compile_entries,
    compile_hooks,
    compile_shared,
    why_not_shared,
)
from collector.agents.claude.settings.files import parse, serialise
from collector.agents.claude.settings.hook_checks import rule_faults
from collector.agents.claude.settings.hook_rules import (
    FIRST_RELEASE_HOOKS,
    HOOKS,
    NOT_FOR_HOOKS,
    check_hook,
    runs_code,
)
from collector.agents.claude.settings.merging import (
    holds_any_of,
    holds_ours,
    with_ours,
    without_empty,
    without_ours,
)
from collector.agents.claude.settings.permissions import deny_entries
from collector.agents.claude.settings.scopes import SCOPES
