"""JavaScript and TypeScript, as Node, Deno and Bun run them."""

from collector.effects.languages import commands, files, network, secrets, texts
from collector.effects.languages.language import ESCAPED, Language

LANGUAGE = Language(
    comment=r"(?://|#!)[^\n]*|/\*.*?(?:\*/|\Z)",
    quotes={"[\"']": ESCAPED, "`": rf"{ESCAPED}|(?P<code>\$\{{)"},
    roles={"in": "of", "<name>": "my our local end then sub def until"},
    ignored=r"^node:|Sync$|[./]promises?|-extra|\.default",
    calls={
        files.open_file: "fs.open",
        files.read: "fs.readFile fs.createReadStream Deno.readTextFile Deno.readFile Bun.file",
        files.write: "fs.writeFile fs.createWriteStream fs.truncate Deno.writeTextFile Bun.write",
        files.append: "fs.appendFile",
        files.delete: "fs.rm fs.rmdir fs.unlink Deno.remove",
        files.delete_tree: "fs.remove fs.emptyDir rimraf rimraf.sync rimraf.rimraf",
        files.copy: "fs.copyFile fs.cp fs.copy Deno.copyFile",
        files.move: "fs.rename fs.move Deno.rename",
        files.chmod: "fs.chmod Deno.chmod",
        files.change_folder: "process.chdir Deno.chdir",
        commands.command: "child_process.exec",
        commands.program: "child_process.spawn child_process.execFile Bun.spawn",
        commands.evaluate: "eval Function vm.runInThisContext vm.runInNewContext",
        network.request: """fetch http.get http.request https.get https.request axios axios.get
            axios.post axios.put""",
        network.send: "<request>.write <request>.end",
        network.socket: "net.connect net.createConnection net.Socket().connect",
        network.database: """pg.Client pg.Pool postgres mysql.createConnection
            mysql2.createConnection mongodb.MongoClient mongoose.connect ioredis
            redis.createClient""",
        network.database_file: "better-sqlite3 sqlite3.Database sqlite.Database",
        network.query: ".query .execute .$executeRawUnsafe",
        network.query_if_connected: ".exec .run .prepare",
        secrets.load: "process.loadEnvFile",
        secrets.config: "dotenv.config",
        secrets.show: """console.log console.info console.error console.warn console.dir
            console.table process.stdout.write""",
        texts.same: "String util.promisify .toString",
        texts.encoded: "JSON.stringify Buffer.from btoa URLSearchParams Object.entries",
        texts.stripped: ".trim",
        texts.words: ".split",
        texts.join: ".join",
        texts.appended_path: "path.join",
        texts.parent: "path.dirname",
        texts.absolute: "path.resolve",
        texts.home: "os.homedir",
        texts.folder: "process.cwd Deno.cwd",
        texts.temporary_root: "os.tmpdir",
        texts.temporary: "fs.mkdtemp Deno.makeTempDir",
        texts.glob: "fs.glob glob.glob glob.sync",
        texts.entries: "fs.readdir",
        texts.variable: "Deno.env.get Deno.env.toObject",
        texts.module: "require",
    },
    properties={
        texts.environment: "process.env Bun.env <dotenv>.parsed",
        texts.arguments: "process.argv",
        texts.interpreter: "process.execPath",
        texts.stdin: "process.stdin",
    },
)
