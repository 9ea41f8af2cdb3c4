"""Python."""

from collector.effects.languages import commands, files, network, secrets, texts
from collector.effects.languages.language import ESCAPED, Language

QUOTE = "(?:\"\"\"|'''|\"|')"
HOLE = r"(?P<code>\{(?!\{))"

LANGUAGE = Language(
    comment=r"(?<![:<>^])#[^\n]*",  # As against a format, such as `{n:#x}`.
    quotes={
        f"[bBuU]?{QUOTE}": ESCAPED,
        f"(?i:r|rb|br){QUOTE}": r"\\.",
        f"[fF]{QUOTE}": rf"(?P<escape>\\[^{{]|\{{\{{|\}}\}})|{HOLE}",
        f"(?i:rf|fr){QUOTE}": rf"\\[^{{]|\{{\{{|{HOLE}",
    },
    roles={"<name>": "new const let var my our local do end then sub function until"},
    ignored=r"^(pathlib|builtins)\.|\.(Session|Client|AsyncClient)\(\)",
    keyword_sign="=",
    has_patterns=False,
    calls={
        files.open_file: "open io.open codecs.open .open",
        files.read: ".read_text .read_bytes",
        files.write: ".write_text .write_bytes",
        files.write_to_handle: ".write .writelines",
        files.download: "urllib.request.urlretrieve",
        files.delete: "os.remove os.unlink .unlink",
        files.delete_tree: "shutil.rmtree",
        files.copy: "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree",
        files.move: "shutil.move os.rename os.replace .rename",
        files.chmod: "os.chmod .chmod",
        files.change_folder: "os.chdir",
        commands.command: """os.system os.popen pty.spawn subprocess.run subprocess.call
            subprocess.check_call subprocess.check_output subprocess.Popen subprocess.getoutput
            subprocess.getstatusoutput asyncio.create_subprocess_shell""",
        commands.program: "asyncio.create_subprocess_exec",
        commands.evaluate: "exec eval",
        commands.fork: "os.fork",
        network.request: """urllib.request.urlopen urllib.urlopen urllib2.urlopen requests.get
            requests.post requests.put requests.request httpx.get httpx.post httpx.put""",
        network.prepare: "urllib.request.Request",
        network.socket: "socket.socket().connect socket.create_connection",
        network.database: """psycopg.connect psycopg2.connect asyncpg.connect pymysql.connect
            MySQLdb.connect mysql.connector.connect sqlalchemy.create_engine pyodbc.connect
            pymongo.MongoClient redis.Redis redis.from_url redis.Redis.from_url
            snowflake.connector.connect""",
        network.database_file: "sqlite3.connect aiosqlite.connect duckdb.connect",
        network.query: ".execute .executescript .exec_driver_sql",
        secrets.load: "dotenv.load_dotenv",
        secrets.settings: "dotenv.dotenv_values",
        secrets.show: "print pprint.pprint pprint.pp sys.stdout.write sys.stderr.write",
        texts.same: "str compile os.fspath sqlalchemy.text .read .decode .encode .copy",
        texts.members: "list sorted",
        texts.encoded: """dict repr json.dumps base64.b64encode urllib.parse.urlencode .items
            .values""",
        texts.stripped: ".strip",
        texts.quoted: "shlex.quote",
        texts.formatted: ".format",
        texts.words: ".split .splitlines",
        texts.join: ".join",
        texts.path: "os.path.join Path PosixPath .joinpath",
        texts.parent: "os.path.dirname",
        texts.expanded: "os.path.expanduser os.path.expandvars .expanduser",
        texts.absolute: "os.path.abspath os.path.realpath .resolve .absolute",
        texts.home: "Path.home",
        texts.folder: "os.getcwd Path.cwd",
        texts.temporary_root: "tempfile.gettempdir",
        texts.temporary: "tempfile.mkdtemp tempfile.mktemp tempfile.TemporaryDirectory",
        texts.glob: "glob.glob glob.iglob .glob",
        texts.deep_glob: ".rglob",
        texts.children: ".iterdir",
        texts.entries: "os.listdir",
        texts.variable: "os.getenv",
        texts.lookup: ".get",
        texts.module: "__import__ importlib.import_module",
    },
    properties={
        texts.parent: ".parent",
        texts.environment: "os.environ",
        texts.arguments: "sys.argv",
        texts.interpreter: "sys.executable",
        texts.stdin: "sys.stdin",
    },
)
