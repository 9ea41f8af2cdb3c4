"""Rules, and the exceptions that are granted from them."""
