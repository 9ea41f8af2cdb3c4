"""Write our entries into Claude Code's settings."""
