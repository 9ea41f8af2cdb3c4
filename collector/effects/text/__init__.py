"""Pure functions that read text: shell values, options, host names, variable names and SQL."""
