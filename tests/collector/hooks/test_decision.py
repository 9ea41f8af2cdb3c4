from collector import agents
from collector.hooks.decision import decide
from tests.support.workspace import POLICY, Workspace


def test_each_file_of_a_patch_is_judged(tmp_path):
    payload, probe = Workspace(tmp_path).call({}, "apply_patch")
    call = agents.read(payload)
    call["tool"]["requests"] = [
        {"kind": "edit", "path": "src/main.py", "replacements": [("a", "b", False)]},
        {"kind": "delete", "path": "README.md"},
        {"kind": "write", "path": ".env", "text": "A=1"},
    ]

    decision = decide(call, POLICY, probe)

    assert [(each["kind"], each["source"]) for each in decision["effects"]] == [
        ("write", f"apply_patch {probe.project}/src/main.py"),
        ("delete", f"apply_patch {probe.project}/README.md"),
        ("write", f"apply_patch {probe.project}/.env"),
    ]
    assert decision["verdict"] == "blocked"
