"""Programs that pack files."""

from collector.effects.run import ProgramTable, Run
from collector.effects.text.options import Options

TAR_VALUES = "-f --file -C --directory -X --exclude-from -T --files-from --exclude --transform"


def tar(run: Run) -> None:
    args = run.args
    if args and not args[0].startswith("-"):
        args = [f"-{args[0]}", *args[1:]]  # The old form, as in `tar czf`.
    options = Options(args, TAR_VALUES)
    if not options.has("-c --create -r --append -u --update"):
        run.files("read", options.values("-f --file"))
        return
    run.files("write", options.values("-f --file"))
    for folder in options.values("-C --directory"):
        run.move_to(folder)
    run.files("read", options.operands, recursive=True)
    if options.has("--remove-files"):
        run.files("delete", options.operands, recursive=True)


def zip_(run: Run) -> None:
    # Everything after `-x` is excluded from the archive.
    end = next((at for at, word in enumerate(run.args) if word in ("-x", "--exclude")), None)
    options = Options(run.args[:end], "-P --password")
    run.files("write", options.operands[:1])
    run.files("read", options.operands[1:], recursive=options.has("-r --recurse-paths"))


def seven_zip(run: Run) -> None:
    match Options(run.args).operands:
        case ["a" | "u", archive, *paths]:
            run.files("write", [archive])
            run.files("read", paths, recursive=True)


def jar(run: Run) -> None:
    """Each `-C` applies to the one name that follows it."""
    if "c" in "".join(run.args[:1]):
        pairs = [(run.args[at + 1 : at + 3]) for at, word in enumerate(run.args) if word == "-C"]
        run.files("read", ["/".join(pair) for pair in pairs] or run.args[2:], recursive=True)


def compress(run: Run) -> str:
    run.files("read", paths := Options(run.args).operands)
    return run.filter_output(paths)


PROGRAMS: ProgramTable = {
    "tar bsdtar gtar": tar,
    "zip": zip_,
    "jar": jar,
    "7z 7za 7zz rar": seven_zip,
    "gzip gunzip bzip2 bunzip2 xz unxz zstd": compress,
}
