"""The pages under /rules/."""
