"""The draft rules, and the signed policies that are published from them."""
