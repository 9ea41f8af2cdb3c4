"""The work that rules do around a call. Each task is a module with a `run(job)` function.

A task that fails never stops the developer's work. It reports what it skipped, and why.
"""
