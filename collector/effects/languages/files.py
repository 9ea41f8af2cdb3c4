"""Actions on files. A path that cannot be worked out has no effect."""

from collector.effects.languages import network, texts
from collector.effects.languages.process import FunctionCall
from collector.effects.languages.values import flattened
from collector.effects.text.marks import SOME, UNKNOWN

STDIN = frozenset(("0", "/dev/stdin", "php://stdin"))


def read(call: FunctionCall) -> str:
    return _open(call, call.text(0, "file"), "r")


def open_file(call: FunctionCall) -> str:
    mode = call.text(1, "mode")
    return _open(call, call.text(0, "file"), "r" if mode == UNKNOWN else mode)


def open_handle(call: FunctionCall) -> None:
    """Perl's `open`, whose mode may be the start of the path."""
    written = " ".join(flattened(call.arguments[1:])).strip()
    path = written.lstrip("+<>")
    mode = {">": "w", ">>": "a", "+<": "r+"}.get(written[: len(written) - len(path)], "r")
    _open(call, path.rpartition(" ")[2] if path.startswith(":") else path.strip(), mode)


def write(call: FunctionCall) -> None:
    is_append = "a" in call.option("flag", "mode").text or "FILE_APPEND" in call.value(2).name
    _write(call, call.text(0), call.text(1), is_append)


def write_to_handle(call: FunctionCall) -> None:
    _write(call, call.process.writing, "".join(flattened(call.arguments[1:])), is_append=True)


def append(call: FunctionCall) -> None:
    _write(call, call.text(0), call.text(1), is_append=True)


def download(call: FunctionCall) -> None:
    _write(call, call.text(1, "filename"), call.run.connect(call.text(0, "url")), is_append=False)


def delete(call: FunctionCall) -> None:
    if call.is_on("recursive"):
        delete_tree(call)
    else:
        call.run.files("delete", [p for p in flattened(call.given) if _is_known(call, p)])


def delete_tree(call: FunctionCall) -> None:
    paths = flattened([call.value(0, "path")])
    # A known start is enough to tell where a tree is.
    paths = [path.replace(UNKNOWN, SOME) for path in paths if not path.startswith(UNKNOWN)]
    call.run.delete([path for path in paths if _is_known(call, path)], recursive=True)


def copy(call: FunctionCall) -> None:
    _start(call, ["cp", "-r"], call.text(0, "src"), call.text(1, "dst"))


def move(call: FunctionCall) -> None:
    _start(call, ["mv"], call.text(0, "src"), call.text(1, "dst"))


def chmod(call: FunctionCall) -> None:
    """The mode comes first in some languages, and last in others."""
    given = [text.removeprefix("0o") for text in flattened(call.given)]
    mode = next((text for text in given if text.isdigit()), SOME)
    _start(call, ["chmod", mode], *(text for text in given if text != mode))


def change_folder(call: FunctionCall) -> None:
    call.run.move_to(call.text(0))


def _open(call: FunctionCall, path: str, mode: str) -> str:
    if path in STDIN:
        return texts.stdin(call)
    if path.startswith(("http://", "https://")):
        return network.request(call).text
    if not _is_known(call, path):
        return UNKNOWN
    if not set(mode).isdisjoint("wax+"):
        _write(call, path, UNKNOWN, is_append="w" not in mode)
        call.process.writing = path
        return UNKNOWN
    call.run.files("read", [path])
    call.process.opened.add(path)
    return call.run.contents(path)


def _write(call: FunctionCall, path: str, text: str, is_append: bool) -> None:
    if _is_known(call, path):
        is_edit = is_append or path in call.process.opened
        call.run.write(path, text, how="change" if is_edit else "replace")


def _start(call: FunctionCall, command: list[str], *paths: str) -> None:
    if any(_is_known(call, path) for path in paths):
        known = [path if _is_known(call, path) else SOME for path in paths]
        call.run.start([*command, "--", *known])


def _is_known(call: FunctionCall, path: str) -> bool:
    return path != "" and "\n" not in path and UNKNOWN not in call.run.path(path)
