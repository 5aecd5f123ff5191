"""A stand-in for the Messages API, which answers with one short text, or a scripted call."""

import json
import re
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Noted by the mock."


class MockApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.calls = []  # each is the answer to one request, as a tool's name and its input
        self.question = ""  # what it asks `recall`

    def conversation_with(self, text):
        """The messages of the last request that holds this text.

        One without tools only asks for a title.
        """
        sent = (
            json.dumps(each["messages"]) for each in reversed(self.requests) if each.get("tools")
        )
        return next((messages for messages in sent if text in messages), None)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not request.get("stream"):
            self.send_error(404)
            return
        self.server.requests.append(request)
        usage = {"input_tokens": 1000, "output_tokens": 5}
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "content": [],
        }
        events = {
            "message_start": {"message": {**message, "model": request["model"], "usage": usage}},
            "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
            "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": REPLY}},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": "end_turn"}, "usage": usage},
            "message_stop": {},
        }
        self._follow_the_skill(request)
        if request.get("tools") and self.server.calls:
            name, given = self.server.calls.pop(0)
            block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
            events["content_block_start"]["content_block"] = {**block, "input": {}}
            events["content_block_delta"]["delta"] = delta
            events["message_delta"]["delta"]["stop_reason"] = "tool_use"
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, data in events.items():
            self.wfile.write(
                f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n".encode()
            )

    def _follow_the_skill(self, request):
        """As a model would, if a message since its last tells it to run `load` or `recall`."""
        for message in reversed(request["messages"] if request.get("tools") else []):
            if message["role"] == "assistant":
                return
            content = message["content"]
            for block in [{"text": content}] if isinstance(content, str) else content:
                if told := re.search(r"all that it prints: `(.+)`", block.get("text", "")):
                    self.server.calls.append(("Bash", {"command": told[1]}))
                if told := re.search(r'run `(.+ recall) "QUESTION', block.get("text", "")):
                    command = f'{told[1]} "{self.server.question}"'
                    self.server.calls.append(("Bash", {"command": command}))

    def log_message(self, *arguments):
        pass
