import pytest

from language.errors import RefusalError
from language.reading.files import read_file
from tests.language.reading.blocks import said
from tests.language.reading.exports import as_json, at, chatgpt, claude, open_webui, slack, zipped

TURNS = ("user", "I keep bees."), ("assistant", "Good.\n\n> Bees sting.")
PROGRAMS = pytest.mark.parametrize("write", [chatgpt, claude, open_webui])


def read(*records):
    return read_file("conversations.json", as_json(records))


def words(contents):
    return [text for text, *_ in said(contents)]


@PROGRAMS
def test_a_conversation_is_a_document_whose_messages_keep_their_speakers_and_times(write):
    contents = read(write("Bees", *TURNS))
    assert said(contents) == [
        ("I keep bees.", "user", at(1), False),
        ("Good.", "assistant", at(2), False),
        ("Bees sting.", "assistant", at(2), False),
    ]
    [part] = contents.parts
    assert (part.key, part.observed_at, part.blocks[-1].headings, contents.unread) == ("Bees", at(2), ("Bees",), [])


@PROGRAMS
def test_a_bad_conversation_costs_only_itself_and_is_named(write):
    contents = read(None, write("Wasps", ("user", 7)), write("Long", ("user", "a" * 1_000_001)), write("Bees", *TURNS))
    assert [part.key for part in contents.parts] == ["Bees"]
    assert [note.partition(" was not read")[0] for note in contents.unread] == [
        "Conversation 1",
        'The conversation "Wasps"',
        'The conversation "Long"',
    ]


def test_a_download_that_was_cut_short_gives_what_it_holds():
    contents = read_file("a.json", as_json([claude("Bees", *TURNS), claude("Wasps", *TURNS)])[:-200])
    assert [part.key for part in contents.parts] == ["Bees"]
    assert contents.unread[0].startswith("From entry 2 on, the file was not read: it is cut short")


def test_a_conversation_too_long_for_one_document_makes_several():
    contents = read(chatgpt("Bees", *[("user", "a" * 400_000)] * 3))
    assert [(part.key, len(part.blocks)) for part in contents.parts] == [("Bees", 3), ("Bees#2", 2)]


def test_of_chatgpts_tree_only_what_the_person_last_saw_is_read():
    picture = {"content_type": "multimodal_text", "parts": [{"asset_pointer": "x"}, {"text": "I keep bees."}]}
    thought = {"content_type": "thoughts", "thoughts": []}
    turns = ("user", "I keep wasps."), ("user", picture), ("assistant", thought), ("tool", "42")
    conversation = chatgpt("Bees", *turns, ("assistant", "Good.\ue200cite\ue202turn0\ue201"))
    conversation["mapping"]["2"]["parent"] = "0"
    conversation["mapping"]["0"]["parent"] = "5"  # A loop.
    contents = read(conversation)
    assert words(contents) == ["I keep bees.", "Good."]
    assert [note.split()[-1] for note in contents.unread] == ["1.", "1.", "2."]


def test_what_a_person_told_chatgpt_about_themselves_is_said_once():
    profile = {"content_type": "user_editable_context", "user_profile": "User profile:\n```I am a vet.```"}
    contents = read(*(chatgpt(title, ("user", profile), ("user", title)) for title in ("Bees", "Wasps")))
    assert words(contents) == ["I am a vet.", "Bees", "Wasps"]


def test_text_attached_in_claude_is_nobodys_and_its_reasoning_is_left_out():
    conversation = claude("Bees", *TURNS[:1], ("assistant", "Good."))
    asked, answered = conversation["chat_messages"]
    asked["attachments"] = [{"file_name": "paste.txt", "extracted_content": "Hives cost £90."}]
    answered["content"].insert(0, {"type": "thinking", "thinking": "Hm."})
    assert said(read(conversation))[1:] == [("Hives cost £90.", "", None, True), ("Good.", "assistant", at(2), False)]


def test_open_webuis_reasoning_is_left_out():
    reply = '<details type="reasoning" done="true">\n> Hm.\n</details>\nGood.'
    assert words(read(open_webui("Bees", ("assistant", reply)))) == ["Good."]


def test_a_zipped_export_is_read_from_its_conversations_and_the_rest_is_listed():
    shards = {f"conversations-00{number}.json": [chatgpt(f"Bees {number}", *TURNS)] for number in (0, 1)}
    contents = read_file("a.zip", zipped(shards | {"chat.html": "<p>Again", "__MACOSX/._chat.html": "x"}))
    assert [part.key for part in contents.parts] == ["Bees 0", "Bees 1"]
    assert contents.unread == ['The rest of the zip file was left out: "chat.html".']


def test_a_slack_export_has_names_threads_and_shared_messages():
    first = slack(0, "U1", "Is *10:30:15* ~late~ ok :+1::skin-tone-2: <@U2>?")
    shared = {"is_share": True, "author_id": "U1", "ts": first["ts"], "text": "Fee is &lt; 5."}
    files = {
        "users.json": [{"id": "U1", "profile": {"real_name": "Ada Roy"}}, {"id": "U2", "name": "sam"}],
        "yard/2025-03-04.json": [first, slack(1, "U2", "joined", subtype="channel_join"), slack(2, "U2", "Lunch.")],
        "yard/2025-03-05.json": [slack(1500, "U2", "Yes.", thread_ts=first["ts"], attachments=[shared])],
        "yard/2025-03-06.json": "[{",
    }
    contents = read_file("a.zip", zipped(files))
    assert said(contents) == [
        ("Is **10:30:15** ~~late~~ ok  @sam?", "Ada Roy", at(0), False),
        ("Yes.", "sam", at(1500), False),
        ("Fee is < 5.", "Ada Roy", at(0), True),
        ("Lunch.", "sam", at(2), False),
    ]
    assert contents.parts[0].blocks[-1].headings == ("yard",)
    assert contents.unread[0].startswith("yard/2025-03-06.json: From entry 1 on")


def test_a_whatsapp_zip_gives_the_chat_and_the_documents_that_were_sent():
    chat = "[04/03/2025, 09:00:00] Ada Roy: I keep bees.\r\n\u200e[14/03/2025, 09:01:00] Sam: \u200eimage\r\n"
    contents = read_file("a.zip", zipped({"_chat.txt": chat, "1.jpg": b"x", "2-fees.csv": "Item,Fee\nHive,90"}))
    assert said(contents)[0] == ("I keep bees.", "Ada Roy", at(0), False)
    assert [part.key for part in contents.parts] == ["_chat.txt", "2-fees.csv"]


def test_any_other_zip_is_refused_with_the_fix():
    with pytest.raises(RefusalError, match="Unzip it"):
        read_file("a.zip", zipped({"notes.md": "The gate is blue."}))


def cues(*texts, gap=0):
    times = ((number * (2 + gap), text) for number, text in enumerate(texts))
    return "".join(f"{at}\n00:00:{at:02},000 --> 00:00:{at + 2:02},000\n{text}\n\n" for at, text in times).encode()


@pytest.mark.parametrize(
    ("data", "speeches"),
    [
        (cues("<v Ada>It has</v>", "<v Ada><i>two</i>.", "<v.loud Sam>R&amp;D"), ["Ada|It has two.", "Sam|R&D"]),
        (cues("Ada Roy: It has", "Ada Roy: two locks.", "sam: No."), ["Ada Roy|It has two locks.", "sam|No."]),
        (cues("{\\an8}Note: it has\n\ntwo locks.", "[sighs]", "1985"), ["|Note: it has two locks.", "|1985"]),
        (cues("ADA: Two locks?\n- No.", "It is -5 outside."), ["ADA|Two locks?", "|No. It is -5 outside."]),
        (cues("It has", "two locks.", "It is old.", gap=3), ["|It has two locks.", "|It is old."]),
        (cues("it<00:00:01.000><c> has</c>", "it has", "it has\ntwo locks"), ["|it has two locks"]),
        (cues("It has", "two locks.").replace(b"\n\n", b"\n"), ["|It has two locks."]),
    ],
)  # fmt: skip
def test_cues_are_joined_into_what_each_speaker_said(data, speeches):
    assert [f"{speaker}|{text}" for text, speaker, *_ in said(read_file("a.srt", data))] == speeches
