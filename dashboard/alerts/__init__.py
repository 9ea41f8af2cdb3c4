"""What the server tells people, and how it reaches them."""
