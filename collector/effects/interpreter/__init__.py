"""Follow a shell script from start to end without running it."""
