"""MCP tools. Each server names its own, so their effects are read from the names."""

from __future__ import annotations

from collector.effects.marks import unmarked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.calls import Call

GROUPS = ("params", "arguments", "input", "request")  # Some servers nest their arguments.
# Arguments, in lower case and without their underscores.
COMMANDS = "command commands cmd clicommand script"
STATEMENTS = "sql query statement statements queries"
PATHS = "path paths filepath filepaths filename file files directory dir absolutepath relativepath"
TARGETS = """database db dbname databasename host server connection connectionstring connectionname
    connectionid url project projectid projectname environment env instance cluster context
    namespace app branch"""
# Words in a tool's name. A tool with a path and none of these is taken to read it.
FILE_VERBS = {
    "delete": "delete remove rm unlink",
    "write": "write create save put edit update append replace patch insert",
    "list": "list ls tree info stat exists glob find",
}
DATABASES = """sql postgres postgresql pg mysql mariadb sqlite db database supabase neon
    mongodb mongo bigquery snowflake clickhouse redshift mssql redis"""
PROSE = "search docs documentation"
QUERYING = frozenset("query run execute exec read write raw".split())
# The interpreter of a `code` argument, by a word in the tool's name or in its `language`.
INTERPRETERS = {
    "bash -c": "bash sh shell",
    "node -e": "javascript typescript js node nodejs",
    "python -c": "python python3 ide jupyter",
}
SHELLS = "shell bash terminal command commands exec process ssh"
HOSTED = """repo repository project cluster bucket stack namespace instance app application service
    site worker zone volume deployment organization statefulset pvc server group"""
STORES = "database db table collection schema"
RELEASES = {
    "deploy": "deploy, merge request, push files, create release",
    "migrate": "apply migration, run migration, run migrations",
}
CHANGES = "insert update delete create set"
ENDINGS = "delete drop destroy terminate uninstall"


def follow(call: Call) -> None:
    server, _, tool = call.tool.removeprefix("mcp__").partition("__")
    verbs, context = _words(tool), _words(f"{server} {tool}")
    groups = [value for name in GROUPS if isinstance(value := call.given.get(name), dict)]
    pairs = (pair for group in (*groups, call.given) for pair in group.items())
    arguments = {name.lower().replace("_", ""): value for name, value in pairs}

    def given(names: str) -> list[str]:
        values = [arguments.get(name) for name in names.split()]
        items = [item for value in values for item in (value if type(value) is list else [value])]
        return [unmarked(item) for item in items if isinstance(item, str) and item]

    targets = [server, *given(TARGETS)]
    is_query = "query" in context and (
        QUERYING.issuperset(verbs) or any(map(_is_written_as_sql, given(f"{STATEMENTS} command")))
    )
    is_database = (is_query or _any(DATABASES, context)) and not _any(PROSE, verbs)
    for text in given(STATEMENTS + " command" if is_database else "sql"):
        call.as_run(text).sql(text, targets)
    nouns = [word for word in verbs if word not in ENDINGS.split()]
    subject = _words(" ".join([*nouns, *given("resourcetype kind")]))[-1:]
    if verbs[-1:] == ["many"] and verbs[0] in ("delete", "update") and not arguments.get("filter"):
        call.as_run(call.tool).operation(f"{verbs[0]}-all-rows", targets)
    elif _any("destroy uninstall", verbs[-1:]) or (
        _any(ENDINGS, verbs) and _any(f"{STORES} {HOSTED}", subject)
    ):
        name = "drop-data" if _any(STORES, subject) else "teardown"
        call.as_run(call.tool).operation(name, targets + given("name table collection"))
    for name, words in RELEASES.items():
        if any(set(phrase.split()) <= set(verbs) for phrase in words.split(",")):
            call.as_run(call.tool).operation(name, targets)
    if is_database and _any(CHANGES, verbs[:1]):
        call.as_run(call.tool).operation("write-data", targets)
    for folder in given("cwd"):
        call.scope.enter(call.path(folder))
    commands = given(COMMANDS if _any(SHELLS, context) else "command cmd clicommand")
    if commands and not is_database:
        is_argv = type(arguments.get("command")) is list or given("args")
        _run(call, [" ".join(map(_quoted, commands + given("args")))] if is_argv else commands)
    for code in given("code") if _any("execute exec run eval", verbs) else ():
        _run_code(call, code, [name.lower() for name in given("language")] or context)
    for url in given("url urls uri"):
        if url.startswith("file://"):
            call.files("read", [url.removeprefix("file://")])
        elif url.startswith("http"):
            call.findings.connect(f"{call.tool} {url}", url)
    _touch_files(call, verbs, given(PATHS), "".join(given("content contents text")))
    if (sources := given("source src")) and _any("move rename copy", verbs):
        paths = list(map(call.path, sources + given("destination dest target")))
        call.as_run(f"{call.tool} {paths[0]}").start(["cp" if "copy" in verbs else "mv", *paths])


def _run(call: Call, commands: list[str]) -> None:
    for command in commands:
        call.findings.text("command", command)
        call.as_run(command).walker.start(command, call.scope)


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


def _touch_files(call: Call, verbs: list[str], names: list[str], text: str) -> None:
    kind = next((kind for kind, words in FILE_VERBS.items() if _any(words, verbs)), "read")
    places = call.scope.places
    for path in map(call.path, names):
        if kind == "write":
            how = "replace" if text and not _any("append edit insert", verbs) else "change"
            call.findings.write(f"{call.tool} {path}", path, text, places, how)
        else:
            is_whole = _any("directory folder dir", verbs) or call.given.get("recursive") is True
            call.files(
                kind, [path], kind == "delete" and (is_whole or places.probe.is_folder(path))
            )


def _words(name: str) -> list[str]:
    """`readFile`, `read_file` and `read-file` all as "read" and "file"."""
    spaced = (
        f" {letter}" if letter.isupper() and before.islower() else letter
        for before, letter in zip(f" {name}", name, strict=False)
    )
    return "".join(spaced).lower().replace("_", " ").replace("-", " ").split()


def _any(wanted: str, words: list[str]) -> bool:
    return not set(wanted.split()).isdisjoint(words)
