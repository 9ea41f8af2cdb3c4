"""Users of the dashboard, and their roles."""
