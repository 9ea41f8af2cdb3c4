"""What each module of an adapter must offer. Only the type checker reads this file."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

from collector.agents import claude
from collector.agents.claude import (
    authoring,
    capture,
    changes,
    local,
    mentions,
    off_switches,
    outcomes,
    outputs,
    payloads,
    program,
    replies,
    settings,
    summaries,
    transcripts,
)
from collector.agents.installation import Entries, Installation, Scope
from collector.context import Ruling
from collector.effects.disk.probe import Probe
from collector.effects.run import Run
from collector.messages import InventoryItem
from collector.model import Call, Json, Phase, Policy, Reply, Result, Rule, Verdict
from collector.policy.validators import PolicyError, Shape
from collector.redaction.fields import Fields

Module = TypeVar("Module", covariant=True)


class Loader(Protocol[Module]):
    def __call__(self, agent: object = ...) -> Module: ...


class Profile(Protocol):
    """The agent's names for things. They are in the adapter's `__init__.py`."""

    PRODUCT_NAME: str
    MODEL_NAME: str  # What a developer calls the model.
    # Environment variables that the agent sets for its hooks.
    PROJECT_VARIABLE: str
    PROCESS_VARIABLE: str
    SESSION_VARIABLE: str
    CONFIG_VARIABLE: str  # It moves the agent's settings out of CONFIG_FOLDER.
    CONFIG_FOLDER: str
    CREDENTIAL_PREFIX: str  # Tasks hide variables that start with it from the programs they run.
    INSTRUCTION_FILES: tuple[str, ...]  # Files that may give the model orders, by their endings.
    READ_ONLY_SUBAGENTS: tuple[str, ...]
    CLEAR_COMMAND: str  # What a developer types to start a new conversation.
    REWIND_COMMAND: str  # What they type to go back to an earlier point in this one.
    TOKEN_VARIABLES: tuple[str, ...]  # Printing one of these shows a credential.
    # What the guard watches, so that no agent can switch this one's hooks off.
    PROGRAM_NAMES: tuple[str, ...]
    SETTINGS_FILE: str  # The main one, in CONFIG_FOLDER.
    SETTINGS_SUFFIX: str
    SETTINGS_PATHS: tuple[str, ...]  # Each settings file's path contains one, in lower case.
    MACOS_DOMAINS: tuple[str, ...]  # Where `defaults` keeps its managed settings.
    OFF_SWITCHES: tuple[str, ...]  # Environment variables that switch hooks off.
    OFF_SETTINGS: tuple[str, ...]
    OFF_PHRASES: tuple[str, ...]  # How a settings file sets those, without blanks or quotes.


class Program(Protocol):
    def handle(self, run: Run) -> None:
        """Report the effects of a command that starts the agent itself."""


class Payloads(Protocol):
    """Reads what the agent sends to a hook. It is pure, because the server uses it too."""

    def read(self, payload: Json) -> Call:
        """Never raises, whatever is missing from the payload or has the wrong type."""

    def for_command(self, command: str, folder: str) -> Json:
        """What the agent would send before it ran this shell command."""

    def identity(self, call: Call) -> object:
        """JSON that is equal for the same call in the same folder. Exceptions hold its hash."""

    def identifiers(self, call: Call) -> Json:
        """The part of the payload by which a task's report finds its session and its call."""


class Mentions(Protocol):
    def files_in(self, prompt: str) -> list[str]:
        """The paths, as written, that the agent would attach to this prompt."""


class Outputs(Protocol):
    """Reads and rewrites what tools give back."""

    def map_texts(self, output: object, change: Callable[[str], str]) -> Any:
        """A copy of the same shape, with `change` applied to each text but not to pictures."""

    def updated_payload(self, call: Call) -> Json:
        """The payload, with the call's `output` or `error` as it is now."""

    def setback(self, member: Call) -> Literal["blocked", "failing"] | None:
        """Whether the guard blocked this member of a batch, or it failed."""


class Changes(Protocol):
    def removes_hooks(self, call: Call, state: str, probe: Probe) -> bool:
        """Whether this change of settings would stop our hooks, and can be refused."""


class Replies(Protocol):
    def can_ask(self, call: Call) -> bool:
        """Whether the agent can put a question to the developer. If not, the guard blocks."""

    def write(self, call: Call, reply: Reply) -> tuple[Json, str, int]:
        """The hook's standard output, its standard error and its exit status."""


class Settings(Protocol):
    """Writes the agent's settings. A rule's `hook` and `deny` are in the default agent's terms."""

    HOOKS: dict[str, Shape]  # The shapes of a rule's `hook`, by its `type`.
    FIRST_RELEASE_HOOKS: dict[str, Shape]  # The same, for devices of version 0.1.
    NOT_FOR_HOOKS: dict[str, str]  # Why a hook rule cannot have a field, by the field's key.
    SCOPES: dict[str, Scope]
    RECORDED: tuple[str, ...]  # The events that have a hook of ours.
    OLDEST_CLIENT: tuple[int, int, int]

    def check_hook(self, field: str, hook: object) -> None: ...

    def rule_faults(self, rule: Rule) -> Iterator[PolicyError]:
        """Why a well-formed `hook` or `deny` would not work."""

    def runs_code(self, hook: Json) -> bool: ...

    def deny_entries(self, rule: Rule) -> list[str]: ...

    def compile_entries(
        self, policy: Policy, installation: Installation | None, repository: Sequence[str] = ()
    ) -> Entries: ...

    def compile_hooks(self, policy: Policy, installation: Installation) -> Json: ...

    def compile_shared(self, policy: Policy, repository: Sequence[str]) -> Entries: ...

    def why_not_shared(self, rule: Rule) -> str: ...

    def parse(self, data: bytes) -> Json:
        """Raises `SettingsError` if our entries cannot be merged into this file."""

    def serialise(self, settings: Json, like: bytes) -> bytes: ...

    def with_ours(self, settings: Json, hooks: Json, deny: Sequence[str] = ()) -> Json: ...

    def without_ours(self, settings: Json) -> Json: ...

    def without_empty(self, settings: Json) -> Json: ...

    def holds_any_of(self, settings: Json, hooks: list[Json]) -> bool: ...

    def holds_ours(self, settings: Json, hooks: Json, deny: Sequence[str] = ()) -> bool: ...


class Capture(Protocol):
    """The allow-list: the fields of a payload that may leave a device."""

    EVENT: Fields
    IDENTIFIERS: Fields  # They join events, and are all that a member of a batch sends.
    # The keys of a tool's input, of a batch's list of calls, and of a prompt.
    INPUT: str
    BATCH: str
    PROMPT: str
    OUTPUTS: tuple[str, ...]  # The keys that only the highest capture level sends.
    COMMANDS: tuple[str, ...]  # The keys of a tool's input that may hold a command.

    def input_fields(self, payload: Json) -> Fields: ...

    def metadata_fields(self, payload: Json) -> set[str]:
        """The keys whose text is sent even at the lowest capture level."""

    def is_powershell(self, payload: Json) -> bool: ...

    def refusal_of(self, payload: Json) -> tuple[str, str] | None:
        """Who refused this member of a batch, and the part of the reason that may be sent."""


class Local(Protocol):
    """Finds what the agent keeps on a device. `config` is the folder of the user's settings."""

    PROGRAM: str
    USUAL_PLACES: tuple[str, ...]  # Globs for the program, relative to the home.
    MANAGED_FOLDER: str

    def doctor(self, program: str, state: Path) -> "Doctor": ...

    def age_warning(self, version: str) -> str: ...

    def verdict_in(self, reply: str) -> Verdict | None:
        """How the agent would read the guard's output. None means that it would run the call."""

    def config_folder(self) -> Path: ...

    def settings_path(self, scope: str, folder: Path) -> Path: ...

    def project_of(self, settings_file: Path) -> Path: ...

    def watched_files(self, config: Path, projects: list[Path], managed: list[str]) -> list[Path]:
        """The files whose change should start a check. `managed` has our managed files."""

    def holds_guard(self, path: str) -> bool: ...

    def lacks_hooks(self, path: str, wanted: Json) -> bool: ...

    def sessions(self, config: Path) -> Iterator[tuple[str, str, Path]]:
        """Each session's id, a label for its project, and its transcript."""

    def find_project(self, label: str) -> str: ...

    def inventory(self, configs: list[Path], projects: list[Path]) -> Iterator[InventoryItem]: ...


class OffSwitches(Protocol):
    """Each `in_` function describes a setting that turns our hooks off, or returns ""."""

    POSSIBLE_CAUSES: str  # Why a session may have run without hooks, if no such setting is found.

    def in_environment(self) -> str: ...

    def in_managed_settings(self, config: Path, ours: list[str]) -> str: ...

    def in_user_settings(
        self, project: Path, config: Path, is_loaded: Callable[[Path], bool], *, is_managed: bool
    ) -> str: ...

    def overriding_source(self, config: Path) -> Path | None:
        """A source of managed settings that the agent would take instead of our file."""


class Doctor(Protocol):
    """Asks the agent's own program whether it would load a settings file."""

    program: str

    @property
    def version(self) -> str: ...

    def faults(self, data: bytes) -> list[str]:
        """Why it would ignore a file with these contents. Raises `NoAnswer` if it cannot say."""

    def why_ignored(self, data: bytes) -> list[str]:
        """As `faults`, but without an answer it gives the faults that we know of ourselves."""


class Transcripts(Protocol):
    """Reads refusals by the policy's own hooks from a session's transcript."""

    FOLLOWED_SECONDS: int  # How long after an event a hook may still answer it.

    def path_of(self, payload: Json) -> str: ...

    def read_line(
        self, data: bytes, rules: list[Rule], project: Path, user_settings: list[str]
    ) -> tuple[int, Json, Ruling] | None:
        """A refusal's time in milliseconds, a payload with the ids of its call, and its ruling."""


class Outcomes(Protocol):
    """Says what a stored event means for an action's outcome. Only the server uses it."""

    def result_of(self, call: Call) -> Result | None:
        """What this event alone says became of the call. An interrupt's is about open dialogs."""

    def result_of_ruling(self, ruling: Ruling) -> Result | None:
        """Return None if the hook's refusal came too late to stop the call."""

    def phase_of_ruling(self, ruling: Ruling) -> Phase: ...

    def is_judgement(self, ruling: Ruling) -> bool:
        """Whether a model gave the ruling, and not a program."""

    def confirms_block(self, call: Call) -> bool:
        """Whether a later event will report it, if the guard blocks this one."""


class Summaries(Protocol):
    """Words a tool call for the feed and the exports. Only the server uses it."""

    SUBAGENT_TOOLS: tuple[str, ...]  # The tools that start one. Their summary is its type.
    VERBS: dict[str, str]  # By tool: "create", "read" or "update", if it does only that.

    def summarize(self, call: Call) -> str:
        """The command, path or address that the call is about. Never raises."""

    def relative_to(self, project: str, tool_name: str, summary: str) -> str:
        """Shorten a path in the project's folder. A command is never shortened."""

    def without_server(self, tool_name: str, server: str) -> str: ...


class Authoring(Protocol):
    """Helps to write rules. Their examples and tool names are in the default agent's terms."""

    def payload_of(self, example: str, is_prompt: bool = False) -> Json:
        """What the agent would send for a rule's example. A malformed one raises `ValueError`."""

    def example_of(self, effect: str, target: str) -> str:
        """An example that has this kind of effect on a path or URL. It is empty if none would."""

    def tools_of(self, server: str) -> str:
        """The pattern that matches the names of all of an MCP server's tools."""

    def server_of(self, tools: str) -> str: ...

    def describe_hook(self, hook: Json) -> str: ...

    def has_secret(self, hook: Json) -> bool: ...


# The adapters are loaded by name, so these lines are what checks them.
_claude_profile: Profile = claude
_claude_payloads: Payloads = payloads
_claude_outcomes: Outcomes = outcomes
_claude_capture: Capture = capture
_claude_local: Local = local
_claude_off_switches: OffSwitches = off_switches
_claude_transcripts: Transcripts = transcripts
_claude_summaries: Summaries = summaries
_claude_program: Program = program
_claude_mentions: Mentions = mentions
_claude_outputs: Outputs = outputs
_claude_changes: Changes = changes
_claude_replies: Replies = replies
_claude_settings: Settings = settings
_claude_authoring: Authoring = authoring
