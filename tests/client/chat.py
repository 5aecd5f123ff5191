"""A stand-in for the Chat Completions API, which answers with a short text, or a scripted call."""

import json
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.client.api import REPLY


class ChatApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []  # those with tools: one without only asks for a title
        self.answer = lambda request: None  # may give a tool's name and its input


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        delta, reason = {"role": "assistant", "content": REPLY}, "stop"
        if request.get("tools"):
            self.server.requests.append(request)
            if call := self.server.answer(request):
                function = {"name": call[0], "arguments": json.dumps(call[1])}
                made = {
                    "index": 0,
                    "id": uuid.uuid4().hex,
                    "type": "function",
                    "function": function,
                }
                delta, reason = {"role": "assistant", "tool_calls": [made]}, "tool_calls"
        usage = {"prompt_tokens": 1000, "completion_tokens": 5, "total_tokens": 1005}
        about = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 1}
        chunks = [
            {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        ]
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for chunk in chunks:
            data = json.dumps({**about, "model": request["model"], **chunk})
            self.wfile.write(f"data: {data}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *arguments):
        pass
