"""Check what the server signs and proves, in pure Python."""
