"""The parts of the editor that are about Claude Code alone: hook rules, and its settings.json.

Claude Code runs a rule's `hook` itself, so such a rule is written in that agent's terms. No other
part of the editor uses them.
"""
