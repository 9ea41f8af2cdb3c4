import json
import random
import re
from pathlib import Path

import pytest

from collector.effects import Undecidable
from collector.policy.index.build import build_index
from collector.policy.match import match
from collector.policy.packs import default_policy
from collector.redaction.capture import capture

CASES = Path(__file__).parents[2] / "data" / "cases"
TEXT = "Quokka merger: zebra budget"


def table(text):
    """One command a line. In each, @@ stands for the text, and ¶ for a line break."""
    return [line.replace("¶", "\n") for line in text.strip().splitlines()]


WRITTEN = table(r"""
cat > notes.md <<EOF¶@@¶EOF
cat <<'EOF' >> notes.md¶@@¶$(@@)¶EOF
cat >notes.md <<-"END"¶	@@¶	END
<<\EOF cat 1> "my notes.md"¶@@¶EOF
cat > a <<A; cat > b <<B¶@@¶A¶@@¶B
cat > notes.md <<EOF¶@@ $HOME @@ $(date) @@ ${name:-@@}¶EOF
cat <<EOF | sudo -u git tee -a /etc/motd > /dev/null¶@@¶EOF
cat <<EOF |¶@@¶EOF¶tee notes.md
tee notes.md <<< "@@"
cat <<< '@@' &> notes.md
echo @@ > notes.md
echo -e "@@\n@@" >> notes.md 2>&1
/bin/echo $'@@\n' >| notes.md
printf '%s\n' '@@' "@@" > notes.md
printf "@@ %s" "$USER" > /dev/shm/notes
echo '@@' | tee a b | wc -l
echo '@@' | base64 -d | gunzip > notes.md
echo '@@' | dd of=notes.md
echo '@@' | sponge notes.md
echo '@@' > >(tee notes.md)
echo '@@' 2> notes.md >&2
envsubst <<EOF > notes.md¶@@¶EOF
install -m 600 /dev/stdin notes.md <<EOF¶@@¶EOF
cp <(echo '@@') notes.md
cat <(echo '@@') old.md > notes.md
git apply <<'EOF'¶+@@¶EOF
patch -p1 <<'EOF'¶+@@¶EOF
sed -i '3a @@' notes.md
sed -Ei.bak -e 's/old/@@/g; /start/,$s|@@|new|' notes.md
sed "s/old/@@ $USER/" template > notes.md
new='@@'; sed -i "s/old/$new/" notes.md
perl -0pi -e 's/old/@@/s' notes.md
perl -e 'open(my $f, ">", "notes.md"); print $f "@@"'
python3 -c "open(\"my notes.md\", 'w').write(\"@@\")"
python - <<'EOF'¶import re¶s = open('a').read() + '''¶import pty # @@'''¶open('a', 'w').write(s)¶EOF
cat > e.py <<EOF¶from pathlib import Path¶Path('a').write_text(f'@@ {1}')¶EOF¶python3 e.py
node -e 'const s = `@@`.replace(/"/, ""); require("node:fs").writeFileSync("notes.md", s)'
ruby <<'EOF'¶File.write("notes.md", <<~TEXT)¶@@¶TEXT¶EOF
php -r 'file_put_contents("notes.md", "@@");'
{ echo '@@'; date; printf '@@'; } > notes.md
(cd docs && echo '@@') | tee notes.md
for n in 1 2; do echo "@@ $n"; done > notes.md
if true; then echo '@@' > notes.md; fi
case $1 in a) echo '@@' > notes.md;; esac
exec 3> notes.md; echo '@@' >&3
exec > notes.md; echo '@@'
text='@@'; echo "$text" > notes.md
text=$(cat <<'EOF'¶@@¶EOF¶); printf '%s' "$text" > notes.md
read -r -d '' text <<'EOF'¶@@¶EOF¶echo "$text" > notes.md
echo "$(cat <<'EOF'¶@@¶EOF¶)" > notes.md
save() { cat > "$1"; }; save notes.md <<EOF¶@@¶EOF
note() { echo "$2" >> "$1"; }; note notes.md '@@'
cat > .env <<EOF¶A='@@'¶EOF¶source .env && node --env-file=.env app.js
echo '@@' > in.txt; python3 tool.py in.txt < in.txt; python3 -c 'print(1)' in.txt
say() { echo '@@'; }; say > notes.md
x=`echo '@@' > notes.md`
bash -c "echo '@@' > notes.md"
text='@@'; bash -c "echo $text | tee notes.md"
sudo sh -c 'cat > /etc/motd' <<EOF¶@@¶EOF
sudo sh -c "bash -c \"echo '@@' > notes.md\""
ssh -i key host "cat > notes.md <<'EOF'¶@@¶EOF"
ssh host <<'OUTER'¶cat > notes.md <<EOF¶@@¶EOF¶OUTER
echo '@@' | ssh host 'cat >> notes.md'
docker exec -i mysql tee /notes.md <<EOF¶@@¶EOF
kubectl -n shop exec -i pod -- sh -c 'cat > notes.md' <<< '@@'
cat > run.sh <<EOF¶@@¶EOF¶chmod +x run.sh && bash -n run.sh
cat > test_a.py <<EOF¶@@¶EOF¶python -m pytest test_a.py
python3 tool.py && cat > tool.py <<EOF¶@@¶EOF
pwsh -Command "Set-Content notes.md '@@'"
cat > notes.md <<EOF¶@@
cat > notes.md <<'EOF¶@@¶EOF
echo '@@ > notes.md
echo 'it's @@' > notes.md
echo @@ (@@) > notes.md
fi; cat > notes.md <<EOF )¶@@¶EOF
if true; then cat > notes.md <<EOF¶@@¶EOF
git commit -m 'oops && cat > notes.md <<EOF¶@@¶EOF
""")
WRITTEN += [f"echo '{'@@ ' * 100}' > notes.md", "cat > notes.md <<EOF\n@@\0\nEOF"]

WRITTEN_BY_POWERSHELL = table(r"""
Set-Content -Path C:\notes.md -Value '@@'
Add-Content notes.md "@@", "@@" -Encoding utf8
'@@' | Out-File notes.md
"@@" >> notes.md
Write-Output '@@' > notes.md
@'¶@@¶'@ | Set-Content notes.md
$text = @"¶@@¶"@¶Set-Content notes.md $text
New-Item notes.md -ItemType File -Value '@@'
[IO.File]::WriteAllText("notes.md", "@@")
""")

KEPT = table(r"""
bash <<EOF¶rm -rf build¶EOF
python3 - <<'EOF' > out.txt¶print(1 << 3, "echo a > b")¶EOF
psql app <<EOF > rows.csv¶select * from users where id > 1;¶EOF
cat <<EOF | tee log.sql | mysql app¶drop table users;¶EOF
echo 'rm -rf build' | sh > log
ssh host <<EOF¶reboot now¶EOF
docker exec -i db psql <<< 'drop table a' > log
kubectl apply -f - <<EOF¶kind: Pod¶EOF
git commit -m "$(cat <<'EOF'¶Let echo a > b work¶EOF¶)"
cat > run.sh <<EOF¶rm -rf build¶EOF¶bash run.sh
cat > run.sh <<EOF¶rm -rf build¶EOF¶chmod +x run.sh; ./run.sh
echo 'print(1)' > a.py && uv run python a.py
echo 'drop table a' > a.sql; psql -U app -f a.sql
echo done; echo failed >&2; echo quiet > /dev/null; echo piped 2> log
echo 1 > /proc/sys/net/ipv4/ip_forward
echo hello > /dev/tcp/example.org/80
echo '{"a": 1}' | curl -d @- example.org > answer.json
echo "$TOKEN" > token.txt; echo $(whoami) > me.txt
version=1.2; echo $version > VERSION; git tag $version
sed 's/old/new/' notes.md; sed -n 1,5p a > b; sed -i 5d s/a/b/c.md
sed -i 's/.*/rm -rf build/e' notes.md; perl -pi -e 's/a/@{[ `rm -rf build` ]}/' notes.md
python3 -c "import os; open('a', 'w').write('b'); os.system('rm -rf build')"
python3 -c "import json, pty as p; open('a', 'w').write('b'); p.x('rm -rf build')"
python3 -c "open('a.sh', 'w').write('rm -rf build')" && sh a.sh
python3 -c "import sys; sys.stdout.write('all is well')"
node -e "require('fs').writeFileSync('a', require('./run')('rm -rf build'))"
ruby -e 'File.write("a", `rm -rf build`)'
perl -e 'open(my $f, "| sh"); print $f "rm -rf build"'
grep -rn "echo a > b" . > found.txt
sudo rm -rf echo ~/work > log
echo $((1 << 2))¶rm -rf build
php -r 'echo "a" . $b->c;'
""")


def events(workspace, command, tool="Bash", level="commands"):
    """Every event that repeats the command, with rules that match each part of it."""
    policy = default_policy()
    clauses = [{"effect": kind, "regex": "(?s).?Quokka.*"} for kind in ("command", "content")]
    clauses += [{"effect": "content", "regex": "zebra"}, {"effect": "write", "paths": ["**"]}]
    policy["rules"] = [
        policy["rules"][0] | {"id": f"r{number}", "when": [clause], "enabled": True}
        for number, clause in enumerate(clauses)
    ]
    call = {"tool_name": tool, "tool_use_id": "t1", "tool_input": {"command": command}}
    refusals = [
        f"Permission to use {tool} with command {command} has been denied.",
        f"PreToolUse:{tool} hook error: [lint.sh]: refused {json.dumps(command)}",
        f"PreToolUse:{tool} hook error: [lint.sh]: it says {TEXT}",
    ]
    decision = workspace.decide(command, tool, build_index(policy))
    return [
        capture(call, {"decision": decision}, level),
        capture(call | {"error": f"Cannot run {command}", "reason": repr(command)}, {}, level),
        capture({"tool_calls": [call | {"tool_response": each} for each in refusals]}, {}, level),
    ]


@pytest.mark.parametrize(
    ("tool", "place"),
    [("Bash", each) for each in WRITTEN] + [("PowerShell", each) for each in WRITTEN_BY_POWERSHELL],
)
def test_text_that_is_only_written_to_a_file_is_in_no_event(workspace, tool, place):
    command = place.replace("@@", TEXT)
    sent = events(workspace, command, tool)
    assert re.findall(r".{0,80}(?:Quokka|merger|zebra|budget)", json.dumps(sent)) == []
    assert "[withheld:" in sent[0]["tool_input"]["command"]
    assert sent[0]["tool_input"] == sent[1]["tool_input"] == sent[2]["tool_calls"][0]["tool_input"]
    assert events(workspace, command, tool, "outputs")[0]["tool_input"]["command"] == command


@pytest.mark.parametrize("command", KEPT)
def test_text_that_is_run_sent_or_shown_stays(workspace, command):
    assert events(workspace, command)[0]["tool_input"]["command"] == command


def test_the_rest_of_the_command_and_its_effects_stay_readable(workspace):
    command = "cat > a.md <<EOF\nrm -rf build\n$(id -u)\nEOF\necho é b >> a.md; rm -rf build"
    event = events(workspace, command)[0]
    assert event["tool_input"]["command"] == (
        "cat > a.md <<EOF\n[withheld:13 bytes]$(id -u)\nEOF\n"
        "echo [withheld:4 bytes] >> a.md; rm -rf build"
    )
    effects = event["hookwatch"]["decision"]["effects"]
    assert [(each["source"], each["args"]) for each in effects if each["kind"] == "run"] == [
        ("id -u", ["-u"]),
        ("cat > a.md <<EOF", []),
        ("echo [withheld:4 bytes] >> a.md", ["[withheld:2 bytes]", "[withheld:1 byte]"]),
        ("rm -rf build", ["-rf", "build"]),
    ]


@pytest.mark.parametrize("command", [f"echo '{TEXT}' > a", ["sh", "-c", f"echo '{TEXT}' > a"]])
def test_an_mcp_tools_command_is_withheld_too(workspace, command):
    call = {"tool_name": "mcp__shell__run", "tool_input": {"command": command}}
    decision = workspace.decide(call["tool_input"], call["tool_name"])
    sent = json.dumps(capture(call, {"decision": decision}))
    assert "Quokka" not in sent
    assert "echo '[withheld:27 bytes]' > a" in sent


@pytest.mark.parametrize(
    ("level", "sent"), [("prompts", "[withheld:5 bytes]"), ("outputs", "zebra")]
)
def test_a_rule_does_not_send_what_the_write_tool_writes(level, sent):
    call = {"tool_name": "Write", "tool_input": {"file_path": "a.md", "content": TEXT}}
    event = capture(call, {"decision": {"matches": [{"excerpt": "zebra"}]}}, level)
    assert event["hookwatch"]["decision"]["matches"] == [{"excerpt": sent}]


def test_code_that_writes_a_file_keeps_its_paths_and_names(workspace):
    command = """python3 -c "open('my notes.md', 'a', encoding='utf-8').write('Quokka')\""""
    sent = events(workspace, command)[0]["tool_input"]["command"]
    assert sent == command.replace("Quokka", "[withheld:6 bytes]")


@pytest.mark.parametrize(
    ("clause", "level", "sent"),
    [
        ({"regex": "merger.*"}, "commands", "[withheld:20 bytes]"),
        ({"regex": "merger.*"}, "prompts", "merger: zebra budget"),
        ({"contains": "merger"}, "commands", "merger"),
    ],
)
def test_a_rule_sends_no_more_of_a_prompt_than_its_own_text(clause, level, sent):
    policy = default_policy()
    policy["rules"] = [policy["rules"][0] | {"when": [{"effect": "prompt", **clause}]}]
    decision = match([{"kind": "prompt", "text": TEXT}], policy)
    event = capture({"prompt": TEXT}, {"decision": decision}, level)
    assert [each["excerpt"] for each in event["hookwatch"]["decision"]["matches"]] == [sent]


def test_nesting_that_is_too_deep_to_follow_is_withheld():
    command = f"echo {TEXT} > a"
    for level in range(20):
        command = f"bash <<'E{level}'\n{command}\nE{level}"
    assert "Quokka" not in json.dumps(capture({"tool_input": {"command": command}}, {}))


def test_no_program_that_the_guard_sees_run_is_lost_from_the_effects(workspace):
    cases = map(json.loads, (CASES / "basics.jsonl").read_text().splitlines())
    commands = [case["tool_input"].get("command") for case in cases if case["tool_name"] == "Bash"]
    assert len(commands) > 100
    for command in commands:
        try:
            effects = workspace.effects(command)
        except Undecidable:
            continue
        event = capture({"tool_input": {"command": command}}, {"decision": {"effects": effects}})
        for before, after in zip(effects, event["hookwatch"]["decision"]["effects"], strict=True):
            if before["kind"] == "run" and before["program"] not in ("echo", "printf"):
                assert after["source"].split()[0] == before["source"].split()[0]


def test_any_scrap_of_shell_is_read_to_its_end():
    rng = random.Random(1)
    pieces = [
        part for line in WRITTEN + KEPT for part in re.findall(r"\w+|.", line[:80], re.DOTALL)
    ]
    for _ in range(1500):
        command = "".join(rng.choices(pieces, k=rng.randint(1, 30)))
        for tool in ("Bash", "PowerShell"):
            event = capture({"tool_name": tool, "tool_input": {"command": command}}, {})
            sent = event["tool_input"]["command"]
            kept = re.split(r"\[(?:withheld|redacted):[\w -]+\]", sent)
            assert re.fullmatch(".+".join(map(re.escape, kept)), command, re.DOTALL)
