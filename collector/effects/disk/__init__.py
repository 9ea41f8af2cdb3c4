"""What the engine learns from the machine: paths, zones and repositories."""
