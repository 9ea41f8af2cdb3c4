import contextlib


def fill(folder):
    """Use up the small file system under `folder`. Deleting the result frees it again."""
    with contextlib.suppress(OSError), open(folder / "filler", "ab", buffering=0) as filler:
        for _ in range(128 * 256):
            filler.write(bytes(4096))
        raise AssertionError("this is not a small file system")
    return folder / "filler"
