"""The parts of a policy that are written in Claude Code's terms. No other adapter has these.

They are a rule's `hook` and `deny`, which Claude Code enforces itself, its examples, and the names
of MCP tools. They belong to the policy's published format, so other code imports them directly.
"""
