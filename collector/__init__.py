"""The part of Hookwatch that runs on developers' machines."""

__version__ = "0.2.0"
LAUNCHER_NAME = "hookwatch-hook.py"  # By this, our hooks are known in a settings file.
SENDER_FAILED = "sender-failed"  # The launcher leaves this file when the sender cannot be loaded.
