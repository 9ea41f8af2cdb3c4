"""The trail to a SIEM: pushed as OCSF, or pulled."""
