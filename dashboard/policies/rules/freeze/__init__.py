"""The code freeze: one built-in rule with a page of its own."""
