import pytest

from language.engine.protocols import Statement
from language.llm.errors import LanguageModelError
from memory.engine import engine
from tests.mock_model import rulings

pytestmark = pytest.mark.models

OLD = "Fenn Bridge is 80 metres long."


def judged(later, earlier=OLD):
    (judgement,) = engine().judge.compare([(Statement(earlier), Statement(later))])
    return judgement.verdict, judgement.confidence


def test_an_update_meets_every_side_of_a_conflict_in_one_call_and_the_receipt_counts_it(model, owner):
    model.replies["judge"] = rulings("conflict")
    for length in range(80, 88):
        receipt = owner.remember(f"Fenn Bridge is {length} metres long.", source=str(length))
        assert receipt["usage"]["calls"] <= 2
    (conflict,) = owner.conflicts()
    assert (len(conflict["facts"]), conflict["judged_by"]) == (8, "llm:mock-1")
    model.replies["judge"] = rulings("update", cue="Correction")
    receipt = owner.remember("Correction: Fenn Bridge is 95 metres long.")
    assert len(receipt["retired"]) == 8
    assert receipt["usage"] == {"calls": 2, "input_tokens": 200, "output_tokens": 20}


def test_discrediting_shares_the_passage_s_one_call(model, owner):
    owner.remember(OLD, source="March report")
    model.replies["judge"] = rulings("discredits", on="March report", cue="was forged")
    receipt = owner.remember("The March report on Fenn Bridge was forged.", source="audit")
    assert [(each["text"], each["state"]) for each in receipt["retired"]] == [(OLD, "refuted")]
    assert len(model.calls_to("judge")) == 1


def test_discrediting_without_the_words_for_it_goes_to_review(model, owner):
    owner.remember(OLD, source="March report")
    model.replies["judge"] = rulings("discredits", on="March report", cue="is a pack of lies")
    receipt = owner.remember("The March report on Fenn Bridge mentions a forged coin.", source="audit")
    assert (receipt["retired"], [each["status"] for each in receipt["conflicts"]]) == ([], ["suspected"])


@pytest.mark.parametrize("cue", ["", "now", "95", "95 metres", "Fenn Bridge is 95 metres long"])
def test_an_update_without_its_word_of_change_is_only_a_conflict(model, cue):
    model.replies["judge"] = rulings("update", cue=cue)
    assert judged("Fenn Bridge is 95 metres long.") == ("conflict", 0.95)


def test_different_values_are_never_merged(model):
    model.replies["judge"] = rulings("same")
    assert judged("Fenn Bridge is eighty metres long.") == ("same", 0.95)
    assert judged("Fenn Bridge is 800 metres long.") == ("conflict", 0.5)


def test_a_ruling_on_something_that_was_not_supplied_is_refused(model):
    model.replies["judge"] = rulings("update", cue="now", number=7)
    with pytest.raises(LanguageModelError, match="one ruling for each number"):
        judged("Fenn Bridge is now 95 metres long.")


def test_facts_in_other_languages_meet_their_rivals(model, owner):
    others = ["Holt Coatings makes paint.", "港町水族館の休館日は木曜日です。", "Der Bäcker öffnet früh."]
    for text in ("The Birch Museum is closed on Tuesdays.", *others):
        owner.remember(text, source=text)
    model.replies["judge"] = rulings("update", on="Birch", cue="今は")
    assert "Birch" in owner.remember("白樺美術館の休館日は今は金曜日です。")["retired"][0]["text"]


def test_the_schema_leaves_a_small_model_no_room_to_count_on_past_the_items(model):
    judged("Fenn Bridge is 95 metres long.")
    allowed = model.calls[0].body["response_format"]["json_schema"]["schema"]["properties"]["rulings"]
    assert allowed["maxItems"] == 1
    assert allowed["items"]["properties"]["number"] == {"type": "integer", "minimum": 1, "maximum": 1}
