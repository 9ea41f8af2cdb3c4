"""The trail's format and its cryptography. No Django, so that an auditor can run it."""
