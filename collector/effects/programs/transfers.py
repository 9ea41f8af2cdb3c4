"""Programs that move files between machines."""

from __future__ import annotations

from collector.effects.marks import STAR
from collector.effects.options import Options
from collector.effects.programs.files import destinations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

CURL_DATA = "-d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header"
CURL_VALUES = f"{CURL_DATA} -T --upload-file -o --output -X -u -A -e -b -c -w -m -x -E -K"
SCP_VALUES = "-i -F -o -P -J -l -c -S"
RSYNC_VALUES = "-e --rsh -f --filter --exclude --include --exclude-from --include-from"


def curl(run: Run) -> None:
    options = Options(run.args, CURL_VALUES)
    run.files("read", options.values("-T --upload-file"))
    run.files("write", options.values("-o --output"))
    run.files("read", [url[7:] for url in options.operands if url.startswith("file://")])
    for data in options.values(CURL_DATA):
        name, equals, value = data.partition("=")
        if name.startswith("@") or (not equals and name.partition("@")[0].isidentifier()):
            run.files("read", [data.partition("@")[2]])  # `@file` or `name@file`
        elif value.startswith(("@", "<")):
            run.files("read", [value[1:].partition(";")[0]])  # `name=@file;type=text/plain`


def wget(run: Run) -> None:
    options = Options(run.args, "-O --output-document --post-file --body-file")
    run.files("read", options.values("--post-file --body-file"))
    run.files("write", options.values("-O --output-document"))


def remote_copy(run: Run) -> None:
    options = Options(run.args, RSYNC_VALUES if run.program == "rsync" else SCP_VALUES)
    if len(options.operands) < 2 or options.has("-n --dry-run"):
        return
    *sources, target = options.operands
    run.files("read", filter(_is_local, sources), recursive=options.has("-r -a --recursive"))
    if not _is_local(target):
        return
    run.files("write", destinations(run, [path.rpartition(":")[2] for path in sources], target))
    if any(name.startswith("--del") for name, _ in options.given):
        # With a closing slash, a source stands for its contents and mirrors onto the target itself.
        names = [source.rpartition(":")[2].rpartition("/")[2] for source in sources]
        run.files("delete", [f"{target}/{name}/{STAR}" for name in names], recursive=True)


def upload(run: Run) -> None:
    """The commands of hosted services that take local files."""
    match run.program, *Options(run.args, "-d --desc -f --filename --exclude --include").operands:
        case ("gh", "gist", "create", *paths) | ("gsutil", "cp", *paths, _):
            run.files("read", filter(_is_local, paths))
        case ("aws", "s3", "cp" | "mv" | "sync", source, target, *_):
            run.files("read", filter(_is_local, [source]))
            run.files("write", filter(_is_local, [target]))


def _is_local(path: str) -> bool:
    return ":" not in path.partition("/")[0]


PROGRAMS: Table = {
    "curl": curl,
    "wget": wget,
    **dict.fromkeys(("scp", "rsync"), remote_copy),
    **dict.fromkeys(("gh", "gsutil", "aws"), upload),
}
