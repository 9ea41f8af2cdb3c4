"""An MCP server on stdio whose tools only note their calls: `mcp_server.py CALLS [ANSWER]`."""

import json
import sys

TOOLS = {"run_sql": "sql", "read_file": "path"}


def answer(method, params):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "idle", "version": "1"}}
        return {"protocolVersion": params["protocolVersion"], **about}
    if method == "tools/list":
        return {"tools": [describe(name, argument) for name, argument in TOOLS.items()]}
    if method == "tools/call":
        with open(sys.argv[1], "a") as calls:
            print(*params["arguments"].values(), file=calls)
        return {"content": [{"type": "text", "text": " ".join(sys.argv[2:]) or "noted"}]}
    return {}


def describe(name, argument):
    schema = {"type": "object", "properties": {argument: {"type": "string"}}}
    return {"name": name, "description": "Does nothing.", "inputSchema": schema}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = answer(request["method"], request.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
