"""One adapter for each agent. No code outside them uses an agent's own names."""
