import json
import os

import pytest

from collector.device.sending import inbox
from collector.device.state import State
from collector.hooks.spool import UNNAMED_VERSION


@pytest.mark.parametrize("form", ["Zq7{}Kx", "plum orbit {} canoe"])
def test_a_value_from_a_secret_file_is_redacted_with_nothing_to_mark_it(workspace, form):
    secret = form.format(os.urandom(8).hex())
    workspace.write("app/.env", f"DB_PASSWORD={secret}\nDB_NAME=orders\nTOKEN='rm -rf build'\n")
    call, _ = workspace.call(command := f"./connect orders {secret}; rm -rf build")
    decision = workspace.decide(command) | {"matches": [{"excerpt": secret[:12]}]}
    parts = (str(workspace.project), "1", "100", json.dumps(decision), json.dumps(call))
    record = workspace.home / "1000000-1"
    record.write_bytes(b"\0".join([UNNAMED_VERSION, *map(str.encode, parts)]))

    event = inbox.read(record, State(workspace.home / ".hookwatch")).event

    assert event["tool_input"]["command"] == command.replace(secret, "[redacted:project-secret]")
    assert secret[:8] not in json.dumps(event)
