"""The pages that sum up: for everyone, for a person, and for a rule."""
