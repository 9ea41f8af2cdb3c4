"""The part of Hookwatch that runs on developers' machines."""

__version__ = "0.1.0"
