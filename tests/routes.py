"""Every route of the API, found in its schema, and a dataset that holds one of everything that a route can name."""

import json
import re
from dataclasses import dataclass
from functools import cache

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from config.api import api
from memory.access.roles import grant
from memory.models import Dataset

JSON = "application/json"


@cache
def schema():
    return json.loads(json.dumps(api.get_openapi_schema()))


@dataclass(repr=False)
class Route:
    method: str
    path: str
    operation: dict

    def __repr__(self):
        return f"{self.method} {self.path}"

    @property
    def names(self):
        return re.findall(r"{(\w+)}", self.path)

    def call(self, client, values):
        """With its documented example. A path parameter that `values` lacks names something that does not exist."""
        path = self.path.format(**{name: values.get(name, 10**9) for name in self.names})
        query = {p["name"]: p["example"] for p in self.operation["parameters"] if p["required"] and p["in"] == "query"}
        content = self.operation.get("requestBody", {}).get("content", {})
        if form := content.get("multipart/form-data"):
            files = {name: SimpleUploadedFile("note.txt", b"Hello.") for name in form["schema"]["required"]}
            return client.post(path, files, query_params=query)
        body = json.dumps(content[JSON]["example"]) if content else ""
        return client.generic(self.method, path, body, JSON, query_params=query)


def routes():
    paths = schema()["paths"]
    return [Route(method.upper(), path, operation) for path in paths for method, operation in paths[path].items()]


def furnish(owner):
    """Fills the owner's dataset, and returns a value for each path parameter."""
    job = owner.post("/remember", text="Fenn Bridge is 80 metres long.", source="survey", speaker="ana", wait=True)
    (conflict,) = owner.remember("Fenn Bridge is 95 metres long.", source="brochure")["conflicts"]
    fact = conflict["facts"][0]["id"]
    conclusion = owner.post("/conclusions", text="It needs two piers.", justifications=[{"premises": [fact]}])
    rival = {"text": "It was extended.", "supports": [{"id": fact, "weight": 0.5}]}
    investigation = owner.post("/investigations", question="Why do they differ?", hypotheses=[rival])
    answer = owner.ask("Always answer in bullet points. How long is Fenn Bridge?", session_id="talk")
    owner.call("PUT", f"/answers/{answer['qa_id']}/feedback", {"score": 1, "reason": "wrong", "text": "It is 90 m."})
    grant(Dataset.objects.get(name=owner.dataset), User.objects.create_user("marko"), "reader")
    return {
        "name": owner.dataset,
        "number": 1,
        "job_id": job["id"],
        "document_id": job["receipt"]["documents"][0]["id"],
        "belief_id": fact,
        "conflict_id": conflict["id"],
        "entity_id": owner.get("/entities")["items"][0]["id"],
        "conclusion_id": conclusion["id"],
        "investigation_id": investigation["id"],
        "hypothesis_id": investigation["hypotheses"][0]["id"],
        "session_id": "talk",
        "qa_id": answer["qa_id"],
        "guidance_id": answer["learned"][0]["id"],
        "member_id": owner.get("/members")["items"][0]["id"],
        "invitation_id": owner.post("/invitations")["id"],
        "key_id": owner.post("/keys", name="spare")["id"],
    }
