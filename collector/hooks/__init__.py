"""The programs that an agent starts. They import as little as they can, to start quickly."""
