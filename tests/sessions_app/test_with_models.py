"""Whole conversations on the local engine."""


def say(caller, message, session="s", **options):
    return caller.ask(message, session_id=session, remember=True, **options)


def test_a_bare_correction_is_the_answer_from_then_on(owner):
    question = "How many beds does the Harbour hostel have?"
    owner.remember("The Harbour hostel has 40 beds.", source="Brochure")
    say(owner, question)
    say(owner, "No, it is 46.")
    assert owner.fact("40 beds")["state"] == "superseded"
    assert "46" in say(owner, question, "next")["value"]


def test_a_conflict_is_settled_by_naming_a_source(owner):
    owner.remember("The grant for the library is 8,000 pounds.", source="Council minutes")
    owner.remember("The grant for the library is 9,500 pounds.", source="Treasurer's letter")
    assert say(owner, "How much is the grant for the library?")["status"] == "conflict"
    assert "9,500" in say(owner, "The treasurer's letter is correct.")["value"]


def test_one_thing_is_forgotten_and_only_when_that_is_asked(owner):
    say(owner, "I'm allergic to sesame. I live in Tartu.", end_user="Ana")
    for message in ("Forget it.", "Don't forget the bread", "Translate into Czech: I own a boat"):
        reply = say(owner, message, end_user="Ana")
        assert (reply["forgotten"], reply["remembered"]) == ([], None)
    assert "sesame" in say(owner, "Forget that I'm allergic to sesame", end_user="Ana")["answer"]
    (left,) = owner.get("/facts?state=alive&end_user=Ana")["items"]
    assert "Tartu" in left["text"]
