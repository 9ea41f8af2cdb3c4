"""Keep rules as strict as they were when a policy and a device are of different versions."""
