"""The built-in rules in the draft: profiles, customised fields and upgrades."""
