"""The pages that show what agents do: the feed, sessions and the overview."""
