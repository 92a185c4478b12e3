"""Erasing is checked on every table and on the bytes of the store, not through the API that did it."""

import pickle
from pathlib import Path

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from memory.search import cache


def tables():
    """Every row of every installed model, so that a new table is searched too."""
    rows = {model: model._base_manager.order_by("pk").values() for model in apps.get_models(include_auto_created=True)}
    return {model._meta.label: [_plain(row) for row in found] for model, found in rows.items()}


def traces(*words):
    held = repr(tables()).encode() + pickle.dumps([entry.index for entry in cache._entries.values()])
    # PostgreSQL keeps old rows on disk until their space is used again, so there the promise is about the tables.
    if connection.vendor == "sqlite":
        store = Path(connection.settings_dict["NAME"])
        held += b"".join(each.read_bytes() for each in store.parent.glob(f"{store.name}*"))
    return [word for word in words if word.lower().encode() in held.lower()]


def stored(caller, text, **fields):
    """The document's id."""
    return caller.remember(text, **fields)["documents"][0]["id"]


def upload(caller, path, content):
    """The file's documents."""
    file = SimpleUploadedFile(path, content if isinstance(content, bytes) else content.encode())
    reply = caller.client.post(f"/api/v1/datasets/{caller.dataset}/files", {"files": file, "paths": path, "wait": True})
    assert reply.status_code == 200, reply.content
    return reply.json()["receipt"]["documents"]


def _plain(row):
    return {name: bytes(value) if isinstance(value, memoryview) else value for name, value in row.items()}
