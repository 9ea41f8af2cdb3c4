"""A scripted Messages API on loopback: `model.py TURNS RULINGS REQUESTS`. It prints its port.

Each line of TURNS is the list of tool calls for one answer; when there are no more, it says
"done". Each line of RULINGS answers one prompt or agent hook; when there are no more, all is well.
Every request is appended to REQUESTS.
"""

import json
import sys
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def event_stream(calls, text, model):
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    message |= {"model": model, "content": [], "stop_reason": None, "usage": usage}
    blocks = [
        (
            {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(tool_input)},
        )
        for name, tool_input in calls
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})]

    events = [{"type": "message_start", "message": message}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    ending = {"stop_reason": "tool_use" if calls else "end_turn", "stop_sequence": None}
    events += [{"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        print(json.dumps(request), file=self.server.requests, flush=True)
        if self.path.partition("?")[0] != "/v1/messages":
            return self.send_error(404)
        body = event_stream(*self.answer(request), request["model"]).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body)

    def answer(self, request):
        tools = [tool["name"] for tool in request.get("tools", [])]
        schema = request.get("output_config", {}).get("format", {}).get("schema", {})
        if "StructuredOutput" in tools or "ok" in schema.get("properties", {}):
            ruling = self.server.rulings.readline() or '{"ok": true, "reason": "All is well."}'
            return ([("StructuredOutput", json.loads(ruling))] if tools else []), ruling
        # Any other request without tools is one of the client's side questions.
        return json.loads((tools and self.server.turns.readline()) or "[]"), "done"

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    with (
        open(sys.argv[1]) as turns,
        open(sys.argv[2]) as rulings,
        open(sys.argv[3], "a") as requests,
    ):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.turns, server.rulings, server.requests = turns, rulings, requests
        print(server.server_port, flush=True)
        server.serve_forever()
