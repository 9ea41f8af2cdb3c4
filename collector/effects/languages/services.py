"""Methods of database and cloud libraries whose names alone say that they wipe something."""

import re

AWS_RESOURCES = "bucket|table|stack|cluster|volume|db_?instance|db_?cluster|hosted_?zone"
WIPES = {
    "drop-data": re.compile(r"\.(drop_all|drop_?database|drop_?collection)\(", re.I),
    "delete-all-rows": re.compile(
        r"\.(delete_?many\((\{\})?\)|flush(all|db)\(|recursiveDelete\()"
        r"|(?<!Bucket\(\))\.objects\.all\(\)\.delete\("
        # Called on a whole model, and not on the rows of a query or an association.
        r"|(?<![\w.])(?-i:[A-Z])\w*+(\.all)?(\.(delete|destroy)_all\b(?!\()|::truncate\(\))",
        re.I,
    ),
    "teardown": re.compile(
        rf"\.(delete_?({AWS_RESOURCES})|terminate_?instances|object_versions\.delete)\("
        r"|Bucket\(\)\.objects\.all\(\)\.delete\(",
        re.I,
    ),
}
