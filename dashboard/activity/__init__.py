"""Actions, sessions, counts and the search index. All of it derives from the trail."""
