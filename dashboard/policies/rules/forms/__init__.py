"""The editor's forms: one for each kind of rule, and those of the pages around them."""
