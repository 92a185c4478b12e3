"""Exports in the shapes that the programs write. A turn is a role and its text."""

import io
import json
from datetime import UTC, datetime
from zipfile import ZIP_DEFLATED, ZipFile

START = 1741078800


def at(minute):
    return datetime.fromtimestamp(START + 60 * minute, UTC)


def chatgpt(title, *turns):
    mapping = {"0": {"id": "0", "message": None, "parent": None}}
    for number, (role, text) in enumerate(turns, 1):
        content = {"content_type": "text", "parts": [text]} if isinstance(text, str) else text
        message = {"author": {"role": role}, "create_time": at(number).timestamp(), "content": content}
        mapping[str(number)] = {"id": str(number), "message": message, "parent": str(number - 1)}
    return {"title": title, "create_time": START, "mapping": mapping, "current_node": str(len(turns)), "id": title}


def claude(title, *turns):
    messages = [
        {
            "uuid": str(number),
            "sender": "human" if role == "user" else role,
            "text": text,
            "content": [{"type": "text", "text": text}],
            "created_at": at(number).isoformat().replace("+00:00", "Z"),
            "attachments": [],
            "files": [],
        }
        for number, (role, text) in enumerate(turns, 1)
    ]
    return {"uuid": title, "name": title, "chat_messages": messages}


def open_webui(title, *turns):
    messages = {
        str(number): {"parentId": str(number - 1), "role": role, "content": text, "timestamp": START + 60 * number}
        for number, (role, text) in enumerate(turns, 1)
    }
    return {"id": title, "title": title, "chat": {"history": {"messages": messages, "currentId": str(len(turns))}}}


def slack(minute, user, text, **fields):
    return {"type": "message", "user": user, "text": text, "ts": f"{START + 60 * minute}.000100", **fields}


def as_json(records):
    return json.dumps(records, indent=1).encode()


def zipped(files):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes | str) else as_json(content))
    return data.getvalue()
