"""Perl."""

from collector.effects.languages import commands, files, network, secrets, texts
from collector.effects.languages.language import ESCAPED, LITERAL, Language

HOLES = rf"{ESCAPED}|(?P<variable>\$ENV\{{\w+\}}|\$\w+(?:\[\d+\])?)"
PART = r"(?:\\.|(?!(?P=mark))[^\\])*(?P=mark)"

LANGUAGE = Language(
    comment=r"#[^\n]*|(?<=\n)(?:=[a-z]|__END__).*?(?:\n=cut|\Z)",
    quotes={r"'|qw?[(\[{/]": LITERAL, r'["`]|q[qx][(\[{/|]': HOLES},
    heredoc=r"""<<~?["']?[A-Z_]+["']?""",
    opaque=rf"(?:(?P<pair>s|tr|y)|m|qr)(?P<mark>[/|#!,~@:]){PART}(?(pair){PART})[a-z]*",
    name=r"<STDIN>|(?:\$#|[$@%])?\w+|\$[^\w\s{]",
    member="->|::",
    roles={":": "=>", "+": ".", "+=": ".=", "for": "foreach"},
    ignored=r"^(File\.(Path|Copy)|LWP\.Simple|Cwd|CORE)\.",
    has_bare_calls=True,
    calls={
        files.open_handle: "open",
        files.delete: "unlink",
        files.delete_tree: "rmtree remove_tree",
        files.copy: "copy cp",
        files.move: "rename move mv",
        files.chmod: "chmod",
        files.change_folder: "chdir",
        commands.command: "` qx",
        commands.program: "system exec",
        commands.evaluate: "eval",
        commands.fork: "fork",
        network.request: "get",
        network.socket: "connect IO.Socket.INET IO.Socket.INET.new",
        network.database: "DBI.connect",
        network.query_if_connected: ".do .prepare",
        secrets.show: "print say",
        texts.formatted: "sprintf",
        texts.words: "qw",
        texts.join: "join",
        texts.appended_path: "File.Spec.catfile File.Spec.catdir",
        texts.folder: "cwd getcwd",
        texts.temporary: "tempdir",
        texts.shell_glob: "glob",
    },
    properties={
        texts.environment: "$ENV %ENV",
        texts.arguments: "$ARGV @ARGV",
        texts.stdin: "<STDIN>",
    },
)
