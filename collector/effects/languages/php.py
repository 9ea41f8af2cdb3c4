"""PHP."""

from collector.effects.languages import commands, files, network, secrets, texts
from collector.effects.languages.language import ESCAPED, LITERAL, Language

LANGUAGE = Language(
    comment=r"<\?php|(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)",
    quotes={"'": LITERAL, '["`]': rf"{ESCAPED}|(?P<variable>\$\w+)|(?P<code>\{{(?=\$))"},
    heredoc=r"""<<<["']?\w+["']?""",
    member="->|::",
    roles={":": "=>", "+": ".", "+=": ".=", "": "@ echo print"},
    has_patterns=False,
    calls={
        files.open_file: "fopen",
        files.read: "file_get_contents readfile file parse_ini_file",
        files.write: "file_put_contents",
        files.write_to_handle: "fwrite fputs",
        files.delete: "unlink",
        files.copy: "copy",
        files.move: "rename",
        files.chmod: "chmod",
        files.change_folder: "chdir",
        commands.command: "` system exec shell_exec passthru popen proc_open",
        commands.evaluate: "eval",
        commands.fork: "pcntl_fork",
        network.socket: "fsockopen stream_socket_client",
        network.database: "PDO mysqli mysqli_connect pg_connect",
        network.database_file: "SQLite3",
        network.query_if_connected: ".query .exec",
        secrets.show: "print_r var_dump",
        texts.same: "stream_get_contents",
        texts.stripped: "trim",
        texts.quoted: "escapeshellarg",
        texts.formatted: "sprintf",
        texts.join: "implode",
        texts.parent: "dirname",
        texts.absolute: "realpath",
        texts.folder: "getcwd",
        texts.temporary_root: "sys_get_temp_dir",
        texts.temporary: "tempnam",
        texts.glob: "glob",
        texts.variable: "getenv",
    },
    properties={
        texts.environment: "$_ENV $_SERVER",
        texts.arguments: "$argv",
        texts.stdin: "STDIN",
    },
)
