"""Slack's export: for each channel, a list of messages for each day."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from language.reading.conversations import PICTURES, Export, Message, time_of

Fields = dict[str, Any]

_NOTICES = "Slack's own notices, such as who joined,"
_NOTICE = re.compile(r"(?:channel|group)_(?!topic|purpose)|bot_(?:add|remove)|(?:un)?pinned_|tombstone|message_deleted")
_REFERENCE = re.compile(r"<([@#!]|(?=[a-z]+:))([^<>|]+)(?:\|([^<>]*))?>")
# Code is matched so that it is passed over. A time such as 10:30:15 is no emoji.
_MARKUP = re.compile(
    r"```(?P<code>[^`]+)```|`[^`\n]+`|(?<![\w:])(?P<emoji>(?::(?:[a-z][\w+'-]{0,60}|[+-]1|100):)++)(?!\w)"
    r"|(?<![\w*~])(?P<mark>[*~])(?P<marked>[^\s*~](?:[^*~\n]{0,500}[^\s*~])?)(?P=mark)(?![\w*~])"
)


def is_message(record: Any) -> bool:
    return isinstance(record, dict) and record.get("type") == "message" and "ts" in record


def names_of(users: list[Any]) -> dict[str, str]:
    """By id, from users.json."""
    return {str(user.get("id")): _name(user.get("profile")) or _name(user) for user in users if isinstance(user, dict)}


def add_channel(export: Export, channel: str, days: dict[str, list[Any]], names: dict[str, str]) -> None:
    """A document for each day. A thread's replies follow the message that began it, whenever they came."""
    threads: defaultdict[str, list[Fields]] = defaultdict(list)
    begun: dict[str, list[str]] = {day: [] for day in days}
    for day, records in days.items():
        for number, record in enumerate(records, 1):
            if not is_message(record):
                export.unread.append(f"Entry {number} of {day or 'the file'} is not a message.")
                continue
            if (name := _name(record.get("user_profile"))) and not names.get(str(record.get("user"))):
                names[str(record.get("user"))] = name
            if (thread := str(record.get("thread_ts") or record["ts"])) not in threads:
                begun[day].append(thread)
            threads[thread].append(record)
    for day, firsts in begun.items():
        records = [record for thread in firsts for record in threads[thread]]
        export.add(channel, day or "messages", partial(_messages, records, names, export))


def _name(profile: Any) -> str:
    fields = profile if isinstance(profile, dict) else {}
    return str(fields.get("real_name") or fields.get("display_name") or fields.get("name") or "")


def _messages(records: list[Fields], names: dict[str, str], export: Export) -> list[Message]:
    messages: list[Message] = []
    for record in records:
        try:
            messages += list(_said(record, names, export.left_out))
        except (AttributeError, TypeError):
            export.unread.append(f"The message with the ts {record['ts']} was not read. It is damaged.")
    return messages


def _said(record: Fields, names: dict[str, str], left_out: Counter[str]) -> Iterator[Message]:
    subtype = record.get("subtype") or ""
    if _NOTICE.match(subtype):
        left_out[_NOTICES] += 1
        return
    if subtype == "message_changed":  # The message itself is there too, as it now reads.
        left_out["Earlier wordings of edited messages"] += 1
        return
    user, sent = record.get("user") or "", time_of(record["ts"])
    speaker = names.get(user) or str(record.get("username") or _name(record.get("bot_profile")) or user)
    left_out[PICTURES] += len(record.get("files") or ())
    yield Message(_markdown(record.get("text") or "\n".join(_texts(record.get("blocks"))), names), speaker, sent)
    for attachment in record.get("attachments") or ():
        lines = [attachment.get(name) for name in ("pretext", "title", "text")]
        lines += [f"{field.get('title')}: {field.get('value')}" for field in attachment.get("fields") or ()]
        text = _markdown("\n\n".join(filter(None, lines)) or attachment.get("fallback") or "", names)
        if attachment.get("is_share") or attachment.get("from_url") or attachment.get("is_msg_unfurl"):
            author = names.get(attachment.get("author_id")) or str(attachment.get("author_name") or "")
            yield Message(text, author, time_of(attachment.get("ts")), is_quoted=True)
        else:
            yield Message(text, speaker, sent)


def _texts(value: Any) -> Iterator[str]:
    """An app may post its words in layout blocks alone."""
    if isinstance(value, dict) and isinstance(value.get("text"), str):
        yield value["text"]
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _markdown(text: str, names: dict[str, str]) -> str:
    def reference(found: re.Match[str]) -> str:
        kind, target, shown = found.groups()
        if kind == "@":
            return f"@{names.get(target) or shown or target}"
        if kind:
            return f"#{shown or target}" if kind == "#" else shown or f"@{target}"
        return f"[{shown}]({target})" if shown and not target.endswith(shown) else shown or target

    return html.unescape(_REFERENCE.sub(reference, _MARKUP.sub(_respelled, text)))


def _respelled(found: re.Match[str]) -> str:
    if code := found["code"]:
        return "\n```\n{}\n```\n".format(code.strip("\n"))
    if mark := found["mark"]:
        return f"{mark * 2}{found['marked']}{mark * 2}"
    return "" if found["emoji"] else found[0]
