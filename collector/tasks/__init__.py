"""The work that rules do around a call. Each task is a module with `run(job)`, loaded on need.

A task never stands in the developer's way by failing: it says what it skipped, and why.
"""
