"""The tools of MCP servers, and any other tool that has no route of its own.

Whoever makes a tool names it and its arguments, so its effects are read from those names.
"""

from __future__ import annotations

from collector.effects.disk.paths import local_path
from collector.effects.text.marks import UNKNOWN, unmarked
from collector.effects.tool_arguments import (
    ACTIONS,
    COMMANDS,
    CONTENTS,
    DESTINATIONS,
    FOLDERS,
    OUTPUTS,
    PATHS,
    SOURCES,
    STATEMENTS,
    TARGETS,
    TYPED,
    Arguments,
    words_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.calls import Call

PATCHED = {"*** Add File: ": "write", "*** Update File: ": "write", "*** Delete File: ": "delete"}
SENDING = "upload send attach publish share artifact"
RUNNING = "execute exec run eval repl applescript osascript python javascript node"
# Words in a tool's name. A tool with a path and none of these is taken to read it.
FILE_VERBS = {
    "read": f"read view cat {SENDING}",
    "delete": "delete remove rm rmdir unlink trash",
    "write": "write create save put edit update append replace patch insert download",
    "list": "list ls tree info stat exists glob find worktree",
}
DATABASES = """sql postgres postgresql pg mysql mariadb sqlite db database supabase neon
    mongodb mongo bigquery snowflake clickhouse redshift mssql redis"""
PROSE = "search docs documentation"
QUERYING = frozenset("query run execute exec read write raw".split())
# The interpreter of a `code` argument, by a word in the tool's name or in its `language`.
INTERPRETERS = {
    "bash -c": "bash sh zsh shell",
    "osascript -e": "applescript osascript",
    "python -c": "python python3 ide jupyter",
    "node -e": "javascript typescript js node nodejs repl",
}
TERMINALS = "terminal tmux pty iterm"
SHELLS = f"{TERMINALS} shell bash zsh command commands exec process ssh"
HOSTED = """repo repository project cluster bucket stack namespace instance app application service
    site worker zone volume deployment organization statefulset pvc server group"""
FORGES = "github gitlab bitbucket gitea forgejo gh"
STORES = "database db table collection schema"
RELEASES = {
    "deploy": "deploy, merge request, push files, create release",
    "migrate": "apply migration, run migration, run migrations",
}
CHANGES = "insert update delete create set"
ENDINGS = "delete drop destroy terminate uninstall"


def follow(call: Call) -> None:
    server, _, tool = call.tool.removeprefix("mcp__").partition("__")
    server, tool = (server, tool) if call.tool.startswith("mcp__") else ("", call.tool)
    verbs, context = words_of(tool), words_of(f"{server} {tool}")
    arguments = Arguments(call.given)
    targets = [server, *arguments.texts(TARGETS)]
    if name := _repository_named(arguments):
        # It does not say which host it talks to. A host without a dot stands for any.
        same = [each for each in call.findings.repositories if each[0].endswith(f"/{name}")]
        # Another server may mean something else by it, such as a repository of images.
        others = [] if _any(FORGES, words_of(server.lower())) else call.findings.repositories
        call.findings.repositories = [*others, *(same or [(f"any-host/{name}",)])]
    is_database = _send_sql(call, arguments, verbs, context, targets)
    _change_services(call, arguments, verbs, targets)
    for each in (arguments, *arguments.entries()):
        has_command = not is_database and _run_commands(call, each, context)
        for code in each.texts("code script") if _any(RUNNING, verbs) else ():
            _run_code(call, code, [name.lower() for name in each.texts("language")] or context)
        _connect(call, each)
        _apply_patches(call, each)
        _touch_files(call, each, verbs, has_command)
    if not server:
        _guess_further(call, arguments, verbs)
    if "disableAllHooks" in arguments.texts("setting key") and arguments.values.get("value"):
        call.findings.operation("hooks-off", f"{call.tool} disableAllHooks")


def _repository_named(arguments: Arguments) -> str:
    """As the tools of GitHub and GitLab name one: `acme/shop`, or its owner and its name apart."""
    parts = arguments.texts("owner")[:1] + arguments.texts("repo repository projectid")[:1]
    name = "/".join(parts).replace("%2F", "/")
    is_plain = name[:1].isalnum() and all(each.isalnum() or each in "/._-" for each in name)
    return name if "/" in name and is_plain else ""


def _guess_further(call: Call, arguments: Arguments, verbs: list[str]) -> None:
    """A tool of the client's own works on this machine, so its values are taken at their word."""
    if not _any("move rename copy", verbs):
        guessed = Arguments({"paths": arguments.plain_paths()})
        _touch_files(call, guessed, verbs, has_command=False)
    for inner in arguments.nested():
        _run_commands(call, inner, [])
    if isinstance(files := call.given.get("files"), dict):  # Each name to publish, with its file.
        call.files(
            "read", [call.path(unmarked(path)) for path in files.values() if type(path) is str]
        )
    if not _any(PROSE, verbs + words_of(" ".join(arguments.texts(ACTIONS)))):
        for text in filter(_is_written_as_sql, arguments.texts("query statement")):
            call.as_run(text).sql(text, arguments.texts(TARGETS))
    languages = [name.lower() for name in arguments.texts("language")]
    for code in arguments.texts("code script") if languages else ():
        _run_code(call, code, languages)
    for script in arguments.texts("script") if not languages else ():
        from collector.effects.interpreter.tolerance import TolerantWalker

        TolerantWalker(call.findings).start(script, call.scope)  # It may be in another language.


def _send_sql(
    call: Call, arguments: Arguments, verbs: list[str], context: list[str], targets: list[str]
) -> bool:
    """Follow the tool's statements, and say whether it is a database's."""
    texts = arguments.texts(f"{STATEMENTS} command")
    is_query = "query" in context and (
        QUERYING.issuperset(verbs) or any(map(_is_written_as_sql, texts))
    )
    is_database = (is_query or _any(DATABASES, context)) and not _any(PROSE, verbs)
    for text in texts if is_database else arguments.texts("sql"):
        call.as_run(text).sql(text, targets)
    if is_database and _any(CHANGES, verbs[:1]):
        call.as_run(call.tool).operation("write-data", targets)
    return is_database


def _change_services(
    call: Call, arguments: Arguments, verbs: list[str], targets: list[str]
) -> None:
    nouns = [word for word in verbs if word not in ENDINGS.split()]
    subject = words_of(" ".join([*nouns, *arguments.texts("resourcetype kind")]))[-1:]
    has_filter = arguments.values.get("filter")
    if verbs[-1:] == ["many"] and verbs[0] in ("delete", "update") and not has_filter:
        call.as_run(call.tool).operation(f"{verbs[0]}-all-rows", targets)
    elif _any("destroy uninstall", verbs[-1:]) or (
        _any(ENDINGS, verbs) and _any(f"{STORES} {HOSTED}", subject)
    ):
        name = "drop-data" if _any(STORES, subject) else "teardown"
        call.as_run(call.tool).operation(name, targets + arguments.texts("name table collection"))
    for name, words in RELEASES.items():
        if any(set(phrase.split()) <= set(verbs) for phrase in words.split(",")):
            call.as_run(call.tool).operation(name, targets)


def _run_commands(call: Call, arguments: Arguments, context: list[str]) -> bool:
    commands = arguments.texts(f"{COMMANDS} script" if _any(SHELLS, context) else COMMANDS)
    words = arguments.texts("args arguments")
    if not commands and (programs := arguments.texts("program executable")):
        commands = [" ".join(map(_quoted, programs + words))]
    elif any(type(arguments.values.get(name)) is list for name in ("command", "cmd", "argv")):
        commands = [" ".join(map(_quoted, commands + words))] if commands else []
    elif words and not commands and "tmux" in context:
        commands = [" ".join(map(_quoted, ["tmux", *words]))]
    elif commands and words:
        commands = [" ".join([*commands, *map(_quoted, words)])]
    elif not commands and _any(TERMINALS, context) and not _any("read get list search", context):
        commands = arguments.texts(TYPED)
    for folder in arguments.texts(f"{FOLDERS} directory" if commands else "cwd"):
        call.scope.enter(call.path(folder))
    _run(call, commands)
    return bool(commands)


def _connect(call: Call, arguments: Arguments) -> None:
    for url in arguments.texts("url urls uri endpoint href link"):
        if url.lower().startswith("file:"):
            call.files("read", [call.path(local_path(url))])
        elif url.lower().startswith(("http", "ws://", "wss://")):
            call.findings.connect(f"{call.tool} {url}", url)


def _run(call: Call, commands: list[str]) -> None:
    for command in commands:
        call.findings.text("command", command)
        call.run_in_shell(command)


def _run_code(call: Call, code: str, hints: list[str]) -> None:
    command = next((name for name, words in INTERPRETERS.items() if _any(words, hints)), "")
    if _any("ide jupyter", hints):  # A notebook hands the lines that start with `!` to a shell.
        lines = code.splitlines()
        _run(call, [line[1:] for line in lines if line.startswith("!")])
        code = "\n".join(line for line in lines if not line.startswith("!"))
    if command:
        call.as_run(code).start([*command.split(), code])


def _is_written_as_sql(text: str) -> bool:
    """As against a question that starts with a word such as "truncate"."""
    start = text.lstrip()
    return ";" in text or start[:4].isupper() or start.startswith("select ")


def _quoted(word: str) -> str:
    return word if word.isalnum() else "'" + word.replace("'", "'\\''") + "'"


def _touch_files(call: Call, arguments: Arguments, verbs: list[str], has_command: bool) -> None:
    text, places = "".join(arguments.texts(CONTENTS)), call.scope.places
    # What the tool is told to do says more than its name does.
    actions = words_of(
        " ".join(word for word in arguments.texts(f"{ACTIONS} command") if " " not in word)
    )
    kinds = [_file_kind(words) for words in (actions, verbs)]
    kind = next(filter(None, kinds), "write" if text and not has_command else "read")
    is_sent = _any(SENDING, verbs + actions)
    for path in map(call.path, arguments.texts(PATHS)):
        is_folder = places.probe.is_folder(path)
        if kind == "write":
            is_whole = text and not _any("append edit insert replace", verbs + actions)
            is_whole = is_whole and not arguments.texts("oldstring oldstr oldtext")
            how = "replace" if is_whole else "change"
            call.findings.write(f"{call.tool} {path}", path, text, places, how)
        elif kind == "delete":
            is_tree = _any("directory folder dir", verbs) or call.given.get("recursive") is True
            call.files(kind, [path], is_tree or is_folder)
        else:
            call.files(kind, [path], is_folder and is_sent)
    call.files("read", list(map(call.path, arguments.inputs())))
    for path in map(call.path, arguments.texts(OUTPUTS)):
        how = "create" if places.probe.is_folder(path) else "replace"
        call.findings.write(f"{call.tool} {path}", path, UNKNOWN, places, how)
    sources = arguments.texts(SOURCES)
    if sources and _any("move rename copy", verbs + actions):
        names = sources + arguments.texts(DESTINATIONS)
        paths, program = list(map(call.path, names)), "cp" if "copy" in verbs + actions else "mv"
        call.as_run(f"{call.tool} {paths[0]}").start([program, *paths])
    elif sources:
        call.files("read", list(map(call.path, sources)))


def _apply_patches(call: Call, arguments: Arguments) -> None:
    for line in "\n".join(arguments.texts("patch patchtext input")).splitlines():
        start, separator, name = line.partition(": ")
        if kind := PATCHED.get(start + separator):
            path, how = call.path(name.strip()), "change" if kind == "write" else ""
            call.findings.files(kind, f"{call.tool} {path}", [path], call.scope.places, how=how)


def _file_kind(words: list[str]) -> str:
    """By the first word that says so, as in `delete_upload` and `upload_update`."""
    kinds = (kind for word in words for kind, verbs in FILE_VERBS.items() if word in verbs.split())
    return next(kinds, "")


def _any(wanted: str, words: list[str]) -> bool:
    return not set(wanted.split()).isdisjoint(words)
