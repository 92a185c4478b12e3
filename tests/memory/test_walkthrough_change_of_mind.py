"""A person changes their mind. Real engine, nothing pinned."""

import pytest

from memory.models import Dataset

# Each: (earlier, later, a word of the earlier, a word of the later, question) twice; two that both stay; another's.
PEOPLE = {
    "Nadia": (
        ("I am vegetarian.", "I have started eating fish again.", "vegetarian", "fish", "Does Nadia eat fish?"),
        ("I prefer dark mode.", "I prefer light mode.", "dark", "light", "Which mode does Nadia prefer?"),
        ("I am allergic to peanuts.", "I am allergic to penicillin."),
        "I am vegetarian.",
    ),
    "Joaquim": (
        (
            "I don't drink coffee.",
            "These days I have an espresso every morning.",
            "coffee",
            "espresso",
            "What does Joaquim drink?",
        ),
        ("I live in Porto.", "I live in Ghent.", "Porto", "Ghent", "Where does Joaquim live?"),
        ("I play the cello.", "I play the trumpet."),
        "I don't drink coffee.",
    ),
}


@pytest.mark.parametrize("speaker", PEOPLE)
def test_the_later_statement_wins_and_the_earlier_keeps_its_history(owner, speaker):
    *changes, both, another = PEOPLE[speaker]
    owner.remember(another, speaker="Theo", observed_at="2025-01-05")
    for text in (*(change[0] for change in changes), both[0]):
        owner.remember(text, speaker=speaker, observed_at="2025-01-10")
    for text in (*(change[1] for change in changes), both[1]):
        owner.remember(text, speaker=speaker, observed_at="2025-07-02")

    retired = owner.get("/audit")["items"]
    assert len(retired) == 2
    assert not owner.conflicts()
    for (*_, old, new, question), entry in zip(changes, reversed(retired), strict=True):
        assert speaker in entry["text"]
        assert old in entry["text"]
        assert new in entry["successor"]["text"]
        assert (entry["state"], entry["importance"], owner.fact(new)["importance"]) == ("superseded", 0.2, 0.95)
        assert entry["retired_at"]
        reply = owner.ask(question)
        assert new.lower() in reply["answer"].lower()
        assert old.lower() not in reply["answer"].lower()
        assert [fact["id"] for fact in reply["history"]] == [entry["id"]]


def test_a_borderline_clash_changes_nothing_until_the_person_says_which_is_right(owner):
    Dataset.objects.update(effect_threshold=1)  # Every verdict is then borderline, however sure the judge is.
    owner.ask("I live in Porto.", end_user="Nadia", remember=True)
    (asked,) = owner.ask("I live in Ghent.", end_user="Nadia", remember=True)["clarifications"]
    porto, ghent = owner.get("/facts?state=alive&end_user=Nadia")["items"]
    assert asked["status"] == "suspected"
    owner.post(f"/conflicts/{asked['id']}/decision", outcome="changed", fact_id=ghent["id"])
    assert owner.get(f"/beliefs/{porto['id']}?end_user=Nadia")["state"] == "superseded"
