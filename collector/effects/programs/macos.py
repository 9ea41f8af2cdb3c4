"""The programs that come with macOS, and touch files, disks or the machine's own settings."""

import os

from collector import agents
from collector.effects.programs.files import copy_to
from collector.effects.programs.phrases import operations, says
from collector.effects.run import ProgramTable, Run
from collector.effects.text.marks import CREDENTIAL, UNKNOWN
from collector.effects.text.options import Options
from collector.effects.text.variables import is_credential

LOCKS = ("uchg", "uchange", "uimmutable", "schg", "schange", "simmutable", "uappnd", "sappnd")
PLIST_CHANGES = ("add", "clear", "copy", "delete", "import", "merge", "set")
ERASES = """erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat|resetfusion,
    splitpartition|mergepartitions, apfs|ap deletecontainer|deletevolume*|erasevolume,
    cs|corestorage|ar|appleraid delete*"""
SYSTEM = {
    "diskutil": {
        "erase-disk": f"{ERASES}, quiet {ERASES.replace(',', ', quiet ')}",
        "wreck-system": "apfs|ap deletesnapshot",
    },
    "gpt": {"erase-disk": "destroy|remove|create"},
    "asr": {"erase-disk": "restore --erase|-erase"},
    "startosinstall": {"erase-disk": "--eraseinstall", "shut-down": "--agreetolicense"},
    "tmutil": {"wreck-system": "delete|deletelocalsnapshots|disable|removedestination"},
    "dscl": {"wreck-system": "-delete|-passwd, * delete|passwd"},
    "sysadminctl": {"wreck-system": "-deleteuser|-resetpasswordfor|-newpassword"},
    "csrutil": {"wreck-system": "... disable|clear"},
    "spctl": {"wreck-system": "--master-disable|--global-disable"},
    "fdesetup": {"wreck-system": "disable|remove|removerecovery"},
    "socketfilterfw": {"wreck-system": "--setglobalstate=off"},
    "pfctl": {"wreck-system": "-d"},
    "dseditgroup": {"wreck-system": "-o=delete"},
    "nvram": {"wreck-system": "-c|-d"},
    "bless": {"wreck-system": "--setboot|-setboot|--unbless"},
    "profiles": {"wreck-system": "remove"},
    "softwareupdate": {"shut-down": "--restart"},
}


def ditto(run: Run) -> None:
    """It copies what a folder holds into the target, where `cp` would copy the folder."""
    options = Options(run.args, "--arch --bom --zlibCompressionLevel")
    *sources, target = options.operands or [""]
    run.files("read", sources, recursive=True)
    if options.has("-c"):
        run.files("write", [target])
    elif options.has("-x"):
        run.files("write", [target], how="create")
    for source in sources if not options.has("-c -x") else ():
        if run.probe.is_folder(run.path(source)):
            names = run.probe.names(run.path(source))
            copy_to(run, [f"{source}/{name}" for name in names], f"{target}/")
            run.files("write", [target], how="create")
        else:
            copy_to(run, [source], target)


def _following(run: Run, *names: str) -> list[str]:
    """The values of options that are spelled with one dash, as in `-srcfolder path`."""
    return [value for name, value in zip(run.args, run.args[1:], strict=False) if name in names]


def hdiutil(run: Run) -> None:
    run.files("read", _following(run, "-srcfolder", "-srcdir"), recursive=True)
    if run.args[:1] == ["makehybrid"]:
        run.files("read", run.args[-1:], recursive=True)


def apple_archive(run: Run) -> None:
    if run.args[:1] == ["archive"]:
        run.files("read", _following(run, "-d", "-i"), recursive=True)
        run.files("write", _following(run, "-o"))


def pax(run: Run) -> None:
    """`pax`, `xar` and `cpio`. Without operands, the names of the files come as input."""
    options = Options(run.args, "-f -F -O -s -x -b -H --format --file --compression")
    if options.has("-w" if run.program == "pax" else "-c" if run.program == "xar" else "-o -p"):
        paths = options.operands if run.program != "cpio" else []
        run.files("read", paths or run.stdin.rest().splitlines(), recursive=run.program != "cpio")
        run.files("write", options.values("-f -F -O --file"))


def textutil(run: Run) -> str:
    values = _following(run, "-cat", "-convert", "-format", "-output", "-encoding", "-extension")
    paths = [word for word in run.args if not word.startswith("-") and word not in values]
    run.files("read", paths)
    run.files("write", _following(run, "-output"))
    return run.filter_output(paths)


def nscurl(run: Run) -> str:
    uploads = [f"--upload-file={path}" for path in _following(run, "--upload", "-ul")]
    outputs = [f"--output={path}" for path in _following(run, "--output", "-o")]
    return run.start(["curl", *uploads, *outputs, *(word for word in run.args if "://" in word)])


def mkfile(run: Run) -> None:
    run.files("write", Options(run.args).operands[1:])


def chflags(run: Run) -> None:
    options = Options(run.args)
    flags, *paths = options.operands or [""]
    locks = set(flags.split(",")) & set(LOCKS)
    run.files("chmod", paths, options.has("-R"), "close" if locks else "adjust")


def plist_buddy(run: Run) -> None:
    options = Options(run.args, "-c")
    verbs = [command.lower().partition(" ")[0] for command in options.values("-c")]
    if any(verb in PLIST_CHANGES for verb in verbs):
        run.files("write", options.operands, how="change")
    else:
        run.files("read", options.operands)


def defaults(run: Run) -> None:
    """A domain may be the path of any property list, with or without its ending."""
    verb, domain, *rest = [*(word for word in run.args if word[:1] != "-"), "", ""]
    is_change = verb in ("write", "delete", "import", "rename")
    name = os.path.basename(domain).lower()
    owners = [agent for agent in agents.profiles() if name.startswith(agent.MACOS_DOMAINS)]
    if is_change and owners:
        is_off = verb == "write" and rest[0] in owners[0].OFF_SETTINGS
        run.operation("hooks-off" if is_off else "change-claude")
    elif "/" in domain:
        path = domain.removesuffix(".plist") + ".plist"
        run.files("write" if is_change else "read", [path], how="change" if is_change else None)


def launchctl(run: Run) -> str | None:
    match run.args:
        case ["asuser" | "bsexec", _, *command]:
            return run.start(command)
        case ["submit", *rest]:
            options = Options(rest, "-l -p -o -e", in_order=True)
            program = options.values("-p")  # With this, the first operand is only its name.
            run.start(program + options.operands[1:] if program else options.operands)
        case ["getenv", name] if is_credential(name, after_loading=False):
            return UNKNOWN + CREDENTIAL
        case ["setenv", name, *_] if _switches_hooks_off(name):
            run.operation("hooks-off")
        case ["reboot", *_]:
            run.operation("shut-down")
        case ["bootout", target]:
            # A whole domain, such as `system` or `gui/501`, stands for every service in it.
            if target.rstrip("/").count("/") <= (0 if target.startswith("system") else 1):
                run.operation("shut-down")
    return None


def _switches_hooks_off(variable: str) -> bool:
    return any(variable in (*each.OFF_SWITCHES, each.CONFIG_VARIABLE) for each in agents.profiles())


def apply(run: Run) -> None:
    """`apply 'command %1' a b` runs the command once for each argument."""
    command, *values = Options(run.args, "-a", in_order=True).operands or [""]
    script = command.replace("%1", '"$1"') if "%1" in command else f'{command} "$1"'
    for value in values:
        run.start_shell(script, [value])


def open_(run: Run) -> None:
    """A terminal runs the script that it is given to open."""
    options = Options(run.args, "-a -b")
    is_terminal = says(options.values("-a -b"), "*terminal*|*iterm*")
    for path in options.operands:
        if is_terminal or path.endswith((".command", ".tool")):
            run.start_shell(run.contents(path))


PROGRAMS: ProgramTable = {
    **operations(SYSTEM),
    "ditto": ditto,
    "hdiutil": hdiutil,
    "aa yaa": apple_archive,
    "pax xar cpio": pax,
    "textutil": textutil,
    "nscurl": nscurl,
    "mkfile": mkfile,
    "chflags": chflags,
    "plistbuddy": plist_buddy,
    "defaults": defaults,
    "launchctl": launchctl,
    "apply": apply,
    "open": open_,
}
