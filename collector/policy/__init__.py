"""Rules, their evaluation, redaction and the settings.json compiler. No I/O."""
