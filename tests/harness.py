"""A caller of the API, and a real server to call."""

import json
import os
import re
import subprocess
import sys
import time
import uuid
from pathlib import Path

import httpx
from django.test import Client

REVISOR = str(Path(sys.executable).with_name("revisor"))
SCRIPTED = (sys.executable, "-P", str(Path(__file__).with_name("scripted.py")))  # `revisor`, on the scripted engine.
NO_MODELS = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(Path(__file__).with_name("no-models"))}  # It does not exist.
PATIENCE = 300
# No call uses TLS, and loading its certificates would cost more than most calls do.
PLAIN_HTTP = {"timeout": PATIENCE, "trust_env": False, "verify": False}


class Caller:
    """Paths are relative to the caller's dataset, unless they start with /api."""

    def __init__(self, send, key, dataset=None):
        self.send, self.key, self.dataset = send, key, dataset

    @classmethod
    def in_process(cls, name, dataset=None, role="admin", aimed_at=None):
        from memory.access.credentials import create_key
        from memory.models import Dataset

        key = create_key(name, Dataset.objects.get(name=dataset) if dataset else None, role)
        client = Client(headers={"Authorization": f"Bearer {key}"})

        def send(method, path, body):
            return client.generic(method, path, "" if body is None else json.dumps(body), "application/json")

        caller = cls(send, key, dataset or aimed_at)
        caller.client = client
        return caller

    @classmethod
    def over_http(cls, url, key):
        def send(method, path, body):
            headers = {"Authorization": f"Bearer {key}"}
            return httpx.request(method, url + path, json=body, headers=headers, **PLAIN_HTTP)

        return cls(send, key)

    def teammate(self, role):
        return Caller.in_process(role, self.dataset, role)

    def request(self, method, path, body=None):
        return self.send(method, path if path.startswith("/api") else f"/api/v1/datasets/{self.dataset}{path}", body)

    def call(self, method, path, body=None):
        response = self.request(method, path, body)
        assert response.status_code < 300, f"{method} {path}: {response.status_code} {response.content[:500]}"
        return response.json() if response.content else None

    def get(self, path):
        return self.call("GET", path)

    def post(self, path, **body):
        return self.call("POST", path, body)

    def create_dataset(self, policy="flag"):
        self.dataset = f"test-{uuid.uuid4().hex[:8]}"
        self.post("/api/v1/datasets", name=self.dataset, policy=policy)

    def remember(self, text, **fields):
        return self.post("/remember", text=text, wait=True, **fields)["receipt"]

    def ask(self, query, **options):
        return self.post("/recall", query=query, **options)

    def facts(self, state=None):
        return self.get("/facts?limit=1000" + (f"&state={state}" if state else ""))["items"]

    def fact(self, words):
        """The one fact that holds these words."""
        found = [fact for fact in self.facts() if words in fact["text"]]
        assert len(found) == 1, f"{words!r} is in {[fact['text'] for fact in found]}"
        return found[0]

    def conflicts(self, status="open"):
        return self.get(f"/conflicts?status={status}")["items"]


class Process:
    """A `revisor` command that keeps running, from the moment that it prints `ready`."""

    def __init__(self, home, *arguments, ready, command=REVISOR, **environment):
        self.home, self.arguments, self.ready = Path(home), arguments, ready
        self.command = [command] if isinstance(command, str) else command
        self.environment = {**os.environ, "REVISOR_HOME": str(home), "PYTHONUNBUFFERED": "1", **environment}
        self.log = self.home / f"{arguments[0]}-{uuid.uuid4().hex[:6]}.log"

    def __enter__(self):
        with self.log.open("w") as log:
            command = [*self.command, *self.arguments]
            self.process = subprocess.Popen(command, env=self.environment, cwd=self.home, stdout=log, stderr=log)
        try:
            self.greeting = eventually(self._greeting)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def run(self, *arguments):
        """Another command on the same data directory. Returns the last line that it prints."""
        command = [*self.command, *arguments]
        done = subprocess.run(command, env=self.environment, cwd=self.home, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip().rpartition("\n")[2]

    def _greeting(self):
        assert self.process.poll() is None, self.log.read_text()
        return re.search(self.ready, self.log.read_text())


class Server(Process):
    def __init__(self, home, *arguments, **options):
        super().__init__(home, "serve", "--port", "0", *arguments, ready=r"(http://\S+?)/sign-in/\S+\n", **options)

    def __enter__(self):
        super().__enter__()
        self.link, self.url = self.greeting[0].strip(), self.greeting[1]
        self.key = self.run("key", "create", "tests")
        return self

    def link_for(self, name, *options):
        """A fresh sign-in link, such as link_for("ana", "--dataset", "d", "--role", "analyst")."""
        return self.run("user", name, "--url", self.url, *options)


def sign_in(client, link, **headers):
    """Opens a sign-in link with an httpx client, and presses its button."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(link, headers=headers).text)[1]
    return client.post(link, data={"csrfmiddlewaretoken": token}, headers=headers)


def eventually(check):
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "It did not happen in time"
        time.sleep(0.1)
    return result
