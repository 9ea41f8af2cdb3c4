"""A managed installation's hooks are the same for all users, so each finds its user's folder."""

import os
import pwd

from collector import agents


def state_in(spools: str, agent: str = agents.DEFAULT) -> str:
    """This user's state folder. Their first hook makes it, with the policy that root installed."""
    own = f"{spools}{os.getuid()}"
    state = f"{own}/.hookwatch"
    if not os.path.isdir(own):
        os.makedirs(own, 0o700, exist_ok=True)
    if os.lstat(own).st_uid != os.getuid():  # Anyone can make a folder there.
        raise PermissionError(f"{own} is another user's")
    link = agents.qualified("config", agent)
    if not (os.path.lexists(f"{state}/policy.json") and os.path.lexists(f"{state}/{link}")):
        for folder in ("tmp", "new"):
            os.makedirs(f"{state}/spool/{folder}", exist_ok=True)
        names = agents.profile(agent)
        config = os.environ.get(names.CONFIG_VARIABLE) or os.path.expanduser(names.CONFIG_FOLDER)
        for name, target in ((link, config), ("policy.json", f"{spools}policy.json")):
            try:
                os.symlink(target, f"{state}/{name}")
            except FileExistsError:
                pass  # Another hook was first.
    return state


def own_homes() -> list[str]:
    """The home in the user database, which a project cannot change as it can $HOME."""
    try:
        home = os.path.realpath(pwd.getpwuid(os.getuid()).pw_dir)
    except KeyError:
        return []
    return [] if home == "/" else [home]
