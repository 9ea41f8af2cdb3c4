"""Real parts for tests: servers, devices, Claude Code and Chromium, each throw-away."""
