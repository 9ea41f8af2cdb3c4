import json

import pytest

from collector.redaction.capture import LONGEST_ADDED, capture
from collector.redaction.levels import at_level
from tests.support.device import fake_secret
from tests.support.samples import PAYLOADS


def test_with_metadata_only_no_captured_payload_gives_a_path_or_a_command():
    for payload in PAYLOADS:
        sent = json.dumps(at_level(capture(payload, {"project": "/home/dev/project"}), "metadata"))
        command = payload.get("tool_input", {}).get("command", "/")
        assert "/" not in sent
        assert json.dumps(command) not in sent


@pytest.mark.parametrize(
    "shape", ["{0}", {"stdout": "a\n{0}\nb"}, [{"text": "{0}"}], {"password": ["{1}"]}]
)
@pytest.mark.parametrize("padding", [0, LONGEST_ADDED - 20, LONGEST_ADDED + 4080])
def test_prompts_and_output_are_redacted_even_where_they_are_cut(shape, padding):
    token, secret = fake_secret()
    text = json.dumps(shape).replace("{0}", f"{'x' * padding} {token}").replace("{1}", secret)
    for field in ("prompt", "tool_response"):
        sent = capture({field: json.loads(text)}, {}, "outputs")[field]
        assert isinstance(sent, str)
        assert secret[:8] not in sent
        assert "password" in sent or sent.count("x") >= min(padding, LONGEST_ADDED) - 100
