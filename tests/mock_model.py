"""A stand-in for a language model's server: real HTTP on loopback, with replies and faults that a test scripts."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-Zq81mPv04LxWn7Ty"
TOKENS = {"prompt_tokens": 100, "completion_tokens": 10}
TASKS = {"Facts": "extract", "Rulings": "judge", "Answer": "answer", "Ideas": "propose", "Acts": "turns"}
TASKS["Replaced"] = "replaced"


@dataclass
class Raw:
    """A whole HTTP reply. A list of strings is sent piece by piece, and None hangs up."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def error(status, message, **fields):
    return Raw(status, {"error": {"message": message, **fields}})


def completion(content, finish="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return Raw(200, {"choices": [choice], "usage": TOKENS})


def stream(text, ending=None):
    events = [{"choices": [{"delta": {"content": text[at : at + 6]}}]} for at in range(0, len(text), 6)]
    events += ending or [{"choices": [{"delta": {}, "finish_reason": "stop"}]}, {"choices": [], "usage": TOKENS}]
    lines = [": keep-alive\n\n", *(f"data: {json.dumps(event)}\n\n" for event in events), "data: [DONE]\n\n"]
    return Raw(200, lines, {"Content-Type": "text/event-stream"})


@dataclass
class Call:
    path: str
    headers: object
    body: dict

    @property
    def task(self):
        return TASKS[re.search(r'\{"title":"(\w+)"', self.body["messages"][0]["content"])[1]]

    @property
    def material(self):
        return json.loads(self.body["messages"][-1]["content"].rpartition("\n")[2])

    def number_of(self, words):
        return next(fact["number"] for fact in self.material["facts"] if words in fact["text"])


def fact(quote, statement=None, **fields):
    return {"quote": quote, "statement": statement or quote, **fields}


def each_sentence_is_a_fact(call):
    text = call.material["text"]
    sentences = [each.strip() for each in re.findall(r"[^.。?\n]+[.。]", text)]
    facts = [fact(each, names=re.findall(r"[A-Z]\w+(?: [A-Z]\w+)+", each)) for each in sentences]
    return {"language": "en" if text.isascii() else "xx", "holds": "facts" if facts else "questions", "facts": facts}


def rulings(verdict="compatible", on="", **fields):
    """That verdict for the items that hold the words `on`, and `compatible` for the rest."""

    def reply(call):
        plain = {"reason": "So it seems.", "verdict": "compatible", "cue": "", "certainty": "certain"}
        chosen = {"verdict": verdict, **fields}
        return {
            "rulings": [
                {"number": item["number"], **plain, **(chosen if on in item.get("text", item.get("document")) else {})}
                for item in call.material["items"]
            ]
        }

    return reply


def answer(text, *cited, value="", **fields):
    return lambda call: {
        **fields,
        "points": [{"facts": list(map(call.number_of, cited)), "text": text}],
        "value": value,
    }


def acts(call):
    def act(text):
        return "question" if "?" in text else "preferences" if text.startswith("Always") else "fact"

    sentences = call.material["sentences"]
    return {"parts": [{**each, "act": act(each["text"]), "certainty": "certain"} for each in sentences]}


class MockModel:
    """`replies` holds a function for each task. `fault` may answer in its place, by returning anything but None."""

    def __init__(self):
        self.reset()
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                call = Call(self.path, self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                with suppress(ConnectionError):
                    _send(self, mock._reply(call))

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def reset(self):
        self.calls, self.fault = [], lambda call: None
        self.replies = {
            "extract": each_sentence_is_a_fact,
            "judge": rulings(),
            "answer": lambda call: {"points": []},
            "turns": acts,
            "replaced": lambda call: {"replaced": []},
        }

    def calls_to(self, task):
        return [call for call in self.calls if call.task == task]

    def good_text(self, call):
        return json.dumps(self.replies[call.task](call), ensure_ascii=False)

    def _reply(self, call):
        self.calls.append(call)
        reply = self.fault(call)
        reply = self.good_text(call) if reply is None else reply
        if isinstance(reply, Raw):
            return reply
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return stream(text) if call.body.get("stream") else completion(text)


def _send(handler, reply):
    if reply.body is None:
        return
    handler.send_response(reply.status)
    for name, value in {"Content-Type": "application/json", **reply.headers}.items():
        handler.send_header(name, value)
    handler.end_headers()
    body = json.dumps(reply.body) if isinstance(reply.body, dict) else reply.body
    for piece in [body] if isinstance(body, str) else body:
        handler.wfile.write(piece.encode())
