"""The exports of ChatGPT, Claude and Open WebUI. Each holds a tree of messages, of which the person saw one branch."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from language.reading.conversations import PICTURES, Export, Message, time_of
from language.reading.lines import ASSISTANT, USER

Fields = dict[str, Any]
Reader = Callable[[Fields, Counter[str]], Iterator[Message]]

_ABANDONED = "Messages that were edited or regenerated away"
_MACHINERY = "Instructions to the assistant, its reasoning and its use of tools"
_SPEAKERS = {"user": USER, "human": USER, "assistant": ASSISTANT}
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]")
_WORKINGS = re.compile(r"<details type=.*?(?:</details>|\Z)|<think>.*?(?:</think>|\Z)", re.DOTALL)


def is_conversation(record: Any) -> bool:
    return _reader_of(record) is not None


def add_conversations(export: Export, records: Iterable[Any]) -> None:
    profiles: dict[str, Message] = {}
    for number, record in enumerate(records, 1):
        fields = record if isinstance(record, dict) else {}
        chat = fields["chat"] if isinstance(fields.get("chat"), dict) else {}
        title = str(fields.get("title") or fields.get("name") or chat.get("title") or "")
        if not (reader := _reader_of(record)):
            named = f'The conversation "{title}"' if title else f"Conversation {number}"
            export.unread.append(f"{named} was not read. It has no messages in a known shape.")
            continue

        def read(reader: Reader = reader, fields: Fields = fields) -> list[Message]:
            profiles.update((each.text, each) for each in _profiles(fields) if _is_first(each, profiles))
            return list(reader(fields, export.left_out))

        export.add(title, str(fields.get("uuid") or fields.get("conversation_id") or fields.get("id") or ""), read)
    for profile in profiles.values():
        export.add("About the user", "", [profile].copy)


def _reader_of(record: Any) -> Reader | None:
    if not isinstance(record, dict):
        return None
    if "mapping" in record:
        return _chatgpt
    if "chat_messages" in record and "uuid" in record:
        return _claude
    chat = record.get("chat", record)
    is_tree = isinstance(chat, dict) and isinstance(chat.get("history"), dict) and "messages" in chat["history"]
    return _open_webui if is_tree or (isinstance(record.get("chat"), dict) and "messages" in chat) else None


def _branch(nodes: dict[str, Fields], leaf: Any, parent: str, left_out: Counter[str]) -> list[Fields]:
    """From the root to the leaf, which is the last node if none is named."""
    seen: dict[str, Fields] = {}
    at = leaf if leaf in nodes else next(reversed(nodes), None)
    while at in nodes and at not in seen:
        seen[at] = nodes[at]
        at = nodes[at].get(parent)
    left_out[_ABANDONED] += len(nodes) - len(seen)
    return [*reversed(seen.values())]


def _chatgpt(conversation: Fields, left_out: Counter[str]) -> Iterator[Message]:
    sent = time_of(conversation.get("create_time"))
    for node in _branch(conversation["mapping"], conversation.get("current_node"), "parent", left_out):
        if not (message := node.get("message")):
            continue
        content, metadata = message.get("content") or {}, message.get("metadata") or {}
        speaker, sent = _SPEAKERS.get(message["author"]["role"]), time_of(message.get("create_time")) or sent
        is_hidden = metadata.get("is_visually_hidden_from_conversation") or (message.get("recipient") or "all") != "all"
        if is_hidden or not speaker or "parts" not in content:
            left_out[_MACHINERY] += content.get("parts") != [""]
            continue
        texts = [part if isinstance(part, str) else part.get("text") for part in content["parts"] or () if part]
        left_out[PICTURES] += max(texts.count(None), len(metadata.get("attachments") or ()))
        yield Message(_CITATION.sub("", "\n\n".join(filter(None, texts))), speaker, sent)


def _profiles(conversation: Fields) -> Iterator[Message]:
    """ChatGPT copies what the person wrote about themselves into every conversation. It was said only once."""
    for node in (conversation.get("mapping") or {}).values():
        message = node.get("message") or {}
        about = (message.get("metadata") or {}).get("user_context_message_data") or {}
        framed = (message.get("content") or {}).get("user_profile") or ""
        text = about.get("about_user_message") or (framed.split("```")[1] if "```" in framed else framed)
        if text.strip():
            yield Message(text, USER, time_of(conversation.get("create_time")))


def _is_first(profile: Message, known: dict[str, Message]) -> bool:
    other = known.get(profile.text)
    return other is None or other.sent is None or (profile.sent is not None and profile.sent < other.sent)


def _claude(conversation: Fields, left_out: Counter[str]) -> Iterator[Message]:
    messages, sent = conversation["chat_messages"], time_of(conversation.get("created_at"))
    nodes = {message.get("uuid"): message for message in messages}
    if None not in nodes and any(message.get("parent_message_uuid") in nodes for message in messages):
        messages = _branch(nodes, conversation.get("current_leaf_message_uuid"), "parent_message_uuid", left_out)
    for message in messages:
        speaker, sent = _SPEAKERS[message["sender"]], time_of(message.get("created_at")) or sent
        pieces = message.get("content") or []
        # The message's own `text` has the reasoning in it too.
        texts = [piece["text"] or "" for piece in pieces if "text" in piece]
        left_out[_MACHINERY] += len(pieces) - len(texts)
        yield Message("\n\n".join(texts) if pieces else message.get("text") or "", speaker, sent)
        attached = {each.get("file_name") for each in message.get("attachments") or ()}
        left_out[PICTURES] += sum(each.get("file_name") not in attached for each in message.get("files") or ())
        for attachment in message.get("attachments") or ():
            yield _attached(attachment.get("extracted_content"), speaker, left_out)


def _open_webui(record: Fields, left_out: Counter[str]) -> Iterator[Message]:
    chat = record.get("chat", record)
    history, sent = chat.get("history") or {}, time_of(record.get("created_at") or chat.get("timestamp"))
    tree = history.get("messages")
    for message in _branch(tree, history.get("currentId"), "parentId", left_out) if tree else chat.get("messages", ()):
        speaker, sent = _SPEAKERS.get(message["role"]), time_of(message.get("timestamp")) or sent
        text = message.get("content") or ""
        text, workings = _WORKINGS.subn("", text) if speaker == ASSISTANT else (text, not speaker)
        left_out[_MACHINERY] += workings
        if speaker:
            yield Message(text, speaker, sent)
            for file in message.get("files") or ():
                yield _attached(((file.get("file") or {}).get("data") or {}).get("content"), speaker, left_out)


def _attached(text: str | None, sender: str, left_out: Counter[str]) -> Message:
    left_out[PICTURES] += not text
    return Message(text or "", ASSISTANT) if sender == ASSISTANT else Message(text or "", is_quoted=True)
