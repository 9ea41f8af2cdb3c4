import os
import shutil
import subprocess
from pathlib import Path

import pytest

from dashboard.trail import log, signing
from dashboard.trail.models import Entry

GOPATH = Path("/usr/share/gocode")


def test_gos_sumdb_accepts_our_key_checkpoints_and_roots(trail, tmp_path):
    if not shutil.which("go") or not (GOPATH / "src/golang.org/x/mod/sumdb").is_dir():
        pytest.skip("needs Go, and Debian's golang-golang-x-mod-dev")
    env = {"PATH": os.environ["PATH"], "HOME": tmp_path, "GOPATH": GOPATH, "GO111MODULE": "off"}
    program = tmp_path / "sumdb"
    subprocess.run(
        ["go", "build", "-o", program, Path(__file__).with_name("sumdb.go")], env=env, check=True
    )

    def agrees(headers):
        command = [program, signing.verifier_key(), signing.sign_checkpoint().note]
        return not subprocess.run(
            command, input=b"\n".join(headers), capture_output=True
        ).returncode

    for size in (255, 256, 257, 1100):
        log.append([log.NewEntry("note", {})] * (size - log.size()))
        headers = list(Entry.objects.order_by("seq").values_list("header", flat=True))
        assert agrees(headers)
    assert not agrees(headers[::-1])
