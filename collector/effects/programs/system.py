"""Programs that act on disks, or on the machine as a whole. `phrases.py` explains the tables."""

from collector.effects.programs.phrases import operations, says
from collector.effects.run import ProgramTable, Run
from collector.effects.text.marks import UNKNOWN

FILE_SYSTEMS = "ext2 ext3 ext4 xfs btrfs vfat fat msdos exfat ntfs f2fs hfsplus"
DISKS = ("disk", "rdisk")
SESSION_PROCESSES = frozenset(("loginwindow", "windowserver", "launchd"))  # Those of macOS.
MKFS = " ".join(f"mkfs.{name}" for name in FILE_SYSTEMS.split())
# The arguments with which each program overwrites a device. An image file does not count.
FORMATTERS = {
    name: phrases
    for names, phrases in {
        f"mkfs {MKFS} mke2fs mkdosfs mkntfs mkswap": "*",
        "newfs newfs_apfs newfs_exfat newfs_hfs newfs_msdos newfs_udf": "*",
        "blkdiscard pvcreate": "*",
        "wipefs": "-a|--all|-o|--offset !-n|--no-act",
        "sgdisk": "-z|--zap|--zap-all|-o|--clear|-d|--delete|-n|--new",
        "fdisk sfdisk gdisk cfdisk": "* !-l|--list|-d|--dump|-j|--json|-s|--verify",
        "parted": "... mklabel|mktable|mkpart|rm|resizepart",
        "cryptsetup": "luksformat|lukserase|erase",
        "mdadm": "--zero-superblock|--create",
        "nvme": "format|sanitize",
        "hdparm": "--security-erase|--security-erase-enhanced",
        "badblocks": "-w",
        "asr": "restore",
        "bmaptool": "copy",
        "fio": "--rw=*write|--rw=*rw|--readwrite=*write",
    }.items()
    for name in names.split()
}
MACHINE = {
    "lvremove vgremove pvremove": {"erase-disk": "* !-t|--test"},
    "zfs zpool": {"erase-disk": "destroy|labelclear !-n"},
    "shutdown reboot halt poweroff": {"shut-down": "!-c|--show"},
    "systemctl": {"shut-down": "reboot|halt|poweroff", "disrupt": "stop|disable|mask"},
    "crontab": {"wreck-system": "!-l"},
    "userdel deluser": {"wreck-system": "-r|--remove|--remove-home"},
    "btrfs": {"wreck-system": "sub* del*"},
}


def formatter(run: Run) -> None:
    words = [word.rpartition("=")[2] for word in run.args]
    # The formatters of macOS also take a device by its name alone, as in `disk2s1`.
    is_named = run.program.startswith("newfs")
    words = [f"/dev/{word}" if is_named and word.startswith(DISKS) else word for word in words]
    paths = [run.path(word).lower() for word in words]
    devices = [path for path in paths if path.startswith("/dev/") or path == UNKNOWN]
    is_real = any(not path.startswith(("/dev/loop", "/dev/shm/")) for path in devices)
    if is_real and says(run.args, FORMATTERS[run.program]):
        run.operation("erase-disk")


def kill(run: Run) -> None:
    if run.args[1:] and run.args[-1] == "-1" and run.args[0] != "-l":  # Every process.
        run.operation("shut-down")


def kill_by_name(run: Run) -> None:
    if SESSION_PROCESSES.intersection(word.lower() for word in run.args):
        run.operation("shut-down")


PROGRAMS: ProgramTable = {
    **dict.fromkeys(FORMATTERS, formatter),
    "kill": kill,
    "killall pkill": kill_by_name,
    **operations(MACHINE),
}
