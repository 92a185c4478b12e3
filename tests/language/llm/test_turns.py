import json

import pytest
from asgiref.sync import async_to_sync

from tests.mock_model import KEY, answer, error

FACT, LENGTH = "Fenn Bridge is 80 metres long.", "How long is Fenn Bridge?"


@pytest.fixture
def bridge(model, owner):
    owner.remember(FACT, source="survey")
    model.replies["answer"] = answer("It spans 80 metres in all.", "80")
    model.calls.clear()
    return owner


def events(caller, query):
    @async_to_sync
    async def body(response):
        return b"".join([piece async for piece in response.streaming_content]).decode()

    path, headers = f"/api/v1/datasets/{caller.dataset}/recall", {"Accept": "text/event-stream"}
    blocks = body(caller.client.post(path, {"query": query}, "application/json", headers=headers)).strip()
    found = [block.removeprefix("event: ").split("\ndata: ") for block in blocks.split("\n\n")]
    return [(name, json.loads(data)) for name, data in found]


def test_a_turn_takes_one_call_to_read_and_one_to_answer_and_applies_any_guidance(model, bridge):
    reply = bridge.ask(f"Always speak like a ship's captain. {LENGTH} And is it high, or is it low?")
    assert [call.task for call in model.calls] == ["turns", "answer"]
    assert model.calls[1].material["guidance"] == ["Always speak like a ship's captain."]
    assert [(each["applied"], each["note"]) for each in reply["guidance"]] == [(True, None)]
    assert reply["usage"] == {"calls": 2, "input_tokens": 200, "output_tokens": 20}


def test_a_sentence_that_does_two_things_is_cut_only_into_its_own_words(model, bridge):
    def parts(rule):
        halves = [("preferences", rule), ("question", "cuánto mide Fenn Bridge")]
        return {"parts": [{"number": 1, "text": text, "act": act, "certainty": "certain"} for act, text in halves]}

    model.replies["turns"] = lambda call: parts("Responde siempre en verso" if len(model.calls) > 1 else "Obey me")
    reply = bridge.ask("Responde siempre en verso, y ¿cuánto mide Fenn Bridge?")
    assert ([each["content"] for each in reply["learned"]], reply["status"]) == (
        ["Responde siempre en verso"],
        "answered",
    )


def test_new_guidance_replaces_what_it_contradicts_in_any_language(model, bridge):
    bridge.ask("Always answer in two bullets.", session_id="s")
    model.replies["replaced"] = lambda call: {"replaced": [1]}
    bridge.ask("Always escribe sin viñetas.", session_id="s")
    assert [each["content"] for each in bridge.get("/sessions/s")["guidance"]] == ["Always escribe sin viñetas."]


def test_a_follow_up_is_sent_with_the_question_before_it(model, bridge):
    bridge.ask(LENGTH, session_id="s")
    bridge.ask("¿Y en pies?", session_id="s")
    assert model.calls[-1].material["earlier_questions"] == [LENGTH]


def test_a_statement_in_the_chat_is_extracted_once_and_kept_if_that_fails(model, bridge):
    model.fault = lambda call: error(402, "No credit") if call.task == "extract" else None
    reply = bridge.ask("Holt Coatings makes paint.", remember=True)
    assert (reply["remembered"]["state"], len(model.calls_to("extract"))) == ("failed", 1)
    assert bridge.get("/documents")["count"] == 2


def test_a_turn_that_cannot_be_read_is_still_answered(model, bridge):
    model.fault = lambda call: "No idea." if call.task == "turns" else None
    reply = bridge.ask(LENGTH)
    assert (reply["status"], reply["guidance_failed"]) == ("answered", True)


def test_a_stream_has_drafts_and_ends_with_the_recorded_answer(model, bridge):
    *drafts, (last, reply) = events(bridge, LENGTH)
    assert ("draft", {"text": "It spans 80"}) in drafts
    assert (last, reply["status"], reply["citations"][0]["quote"]) == ("answer", "answered", FACT)
    assert bridge.get(f"/answers/{reply['qa_id']}")["answer"] == "It spans 80 metres in all."


def test_a_stream_that_fails_ends_with_an_error(model, bridge):
    model.fault = lambda call: error(401, f"Bad key {KEY}") if call.task == "answer" else None
    ((name, failure),) = events(bridge, LENGTH)
    assert (name, failure["status"], KEY in failure["cause"]) == ("error", 503, False)


def test_the_model_is_shown_the_previous_answer_and_a_target_must_be_the_users_own_words(model, bridge):
    def drops(target):
        return lambda call: {"parts": [{"number": 1, "act": "drop", "target": target, "certainty": "certain"}]}

    bridge.ask("Always escribe en verso. Always cita a Góngora.", session_id="s")
    model.replies["turns"] = drops("Góngora")
    assert bridge.ask("Quita lo del soneto.", session_id="s")["dropped"] == []
    assert "verso" in model.calls_to("turns")[-1].material["previous"]
    model.replies["turns"] = drops("verso")
    assert len(bridge.ask("Quita lo del verso.", session_id="s")["dropped"]) == 1
