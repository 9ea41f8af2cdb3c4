from collector.redaction.fields import Allow, allow

INPUT, BATCH, PROMPT = "seeds", "flock", "words"
OUTPUTS, COMMANDS = ("crumbs",), ("line",)
IDENTIFIERS = allow(Allow.TEXT, "squawk flight peck beak")
EVENT = IDENTIFIERS | allow(Allow.TEXT, "branch") | allow(Allow.SCALAR, "dropped")


def input_fields(payload):
    return allow(Allow.COMMAND, "line")


def metadata_fields(payload):
    return set(IDENTIFIERS)


def is_powershell(payload):
    return False
