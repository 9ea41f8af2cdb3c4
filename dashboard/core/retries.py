"""When to try again after a failure."""

STABLE_SECONDS = 10
MAX_RESTART_SECONDS = 10


def restart_delay(last_delay: float, lifetime: float) -> float:
    """Seconds to wait before restarting a process or loop. It doubles while they keep crashing."""
    if lifetime >= STABLE_SECONDS:
        return 0
    return min(2 * last_delay or 0.25, MAX_RESTART_SECONDS)
