"""From a device's batch, through a Redis stream, into the trail."""
