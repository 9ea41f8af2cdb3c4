"""What Claude Code starts. Standard library only, and as little of it as will do."""
