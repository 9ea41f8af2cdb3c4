"""The paths that rules about losing files have in common. `[*]` is a star that was typed."""

SYSTEM_TOPS = """bin boot dev etc home lib lib32 lib64 media mnt opt proc root sbin srv sys tmp usr
    var Applications Library System Users Volumes Windows private data nix snap backup backups
    storage""".split()
# These, and everything in them, keep the machine running.
SYSTEM_TREES = [
    *("/etc/**", "/private/etc/**", "/boot/**", "/bin/**", "/sbin/**", "/lib/**", "/lib64/**"),
    *("/usr/bin/**", "/usr/sbin/**", "/usr/lib/**", "/usr/lib64/**", "/System/**", "/Windows/**"),
]
SYSTEM = ["/", *(f"/{name}" for name in SYSTEM_TOPS), "/usr/*", "/var/*", "/home/*", "/Users/*"]
PERSONAL = ["~", "~/Documents", "~/Desktop", "~/Pictures", "~/Library", "~/.config", "~/.local"]

# Tools make these again on demand, so clearing them loses nothing.
GENERATED = """node_modules/** __pycache__/** *.pyc .DS_Store .pytest_cache .mypy_cache .ruff_cache
    .tox .venv venv *.egg-info build/** dist/** target/** coverage htmlcov .next/** .nuxt .turbo
    .parcel-cache .terraform .dart_tool _build DerivedData/** tmp/cache/** var/cache/** out obj
    Pods .svelte-kit .hypothesis""".split()
CACHES = [
    *("~/.cache/**", "~/Library/Caches/**", "~/Library/Logs/*/**", "~/.Trash/*/**"),
    *("~/Library/Developer/CoreSimulator/Caches/**", "~/Library/org.swift.swiftpm/**"),
    *("~/.npm/**", "~/.pnpm-store/**", "~/.yarn/*/cache/**", "~/.bun/install/cache/**"),
    *("~/.local/share/pnpm/store/**", "~/.node-gyp/**", "~/.ivy2/cache/**", "~/.ccache/**"),
    *("~/.gradle/*/**", "~/.m2/repository/**", "~/.nuget/packages/**", "~/.hex/packages/**"),
    *("~/.cargo/registry/**", "~/.cargo/git/**", "~/go/pkg/**", "~/.pub-cache/**"),
    *("~/.cocoapods/repos/**", "~/.conda/pkgs/**", "~/.terraform.d/plugin-cache/**"),
    *("~/Library/Developer/Xcode/*DeviceSupport/**", "Android/sdk/*/**", "~/.android/avd/*/**"),
    # One version of a toolchain, or one environment, which its manager installs again.
    *("~/.*/versions/*/**", "~/.rustup/toolchains/*/**", "~/.sdkman/candidates/*/*/**"),
    *("~/.virtualenvs/*/**", "~/*conda*/envs/*/**", "~/.local/share/virtualenvs/*/**"),
    *("~/.*/cache/**", "~/.*/caches/**", "~/.*/*-cache/**", "/var/lib/apt/lists/**"),
    "/var/cache/*/**",
]
LEFTOVERS = ["*.lock", "lock", "lock-*", "*.pid", "*.log", "*.sock", "*.tmp", "*.swp", "*.bak"]


def with_contents(folders: list[str]) -> list[str]:
    """The patterns for each folder, and for a command that names all of its contents with stars."""
    endings = ("", "/[*]", "/[*][*]/[*]")
    return [folder.rstrip("/") + ending or "/" for folder in folders for ending in endings]
