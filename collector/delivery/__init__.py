"""Everything on a device between the hooks and the server."""


class DeviceError(Exception):
    """Something that the developer can mend. The message says what and how."""
