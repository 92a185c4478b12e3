import pytest

pytestmark = pytest.mark.scripted


def staff(count):
    rows = [f"| Person{at:02} | {'Finance' if at % 2 else 'Sales'} | {200 + at} |" for at in range(count)]
    return "\n".join(["# Staff", "", "| Name | Team | Extension |", "|---|---|---|", *rows])


def test_rows_are_counted_and_listed_past_what_a_search_finds(owner):
    owner.remember(staff(62), source="Directory")
    assert owner.ask("How many staff work in Finance?")["value"] == "31"
    assert owner.ask("How many staff do we have?")["value"] == "62"
    reply = owner.ask("List the extensions of Finance staff.")
    assert reply["answer"].splitlines() == [f"- Person{at:02}: {200 + at}" for at in range(1, 62, 2)]
    assert owner.ask("List all the staff.")["answer"].endswith("These are the first 50 of 62.")


@pytest.mark.parametrize(
    "question", ["How many staff are not in Finance?", "How many staff are in Legal?", "How many Finance staff are 40?"]
)
def test_a_condition_that_cannot_be_told_gives_no_count(owner, question):
    owner.remember(staff(6))
    assert owner.ask(question)["status"] == "unknown"


def test_a_list_is_whole_or_says_that_it_is_not(owner):
    things = ["Two warm blankets", "A box of matches", "Spare socks", "A paper map"]
    items = "".join(f"- {each}\n" for each in things)
    owner.remember(f"# Camp\n\nPack these things:\n\n{items}\nLeave these behind:\n\n- Glass bottles\n- Loud radios")
    question = "List the things to pack."
    assert owner.ask(question)["answer"] + "\n" == items
    owner.post(f"/beliefs/{owner.fact('socks')['id']}/refute", reason="Provided.")
    answer = owner.ask(question)["answer"]
    assert "socks" not in answer
    assert "may not be all" in answer


def test_a_passage_that_makes_no_fact_is_quoted_while_it_stands(owner):
    owner.remember("Has anybody seen the brass key?", source="Board")
    reply = owner.ask("brass key", only_context=True)
    (found,) = reply["passages"]
    assert (found["quote"], found["source"]) == ("Has anybody seen the brass key?", "Board")
    assert found["quote"] in reply["prompt"]
    owner.remember("Who hid the brass key?", end_user="ana")
    owner.post(f"/documents/{found['document_id']}/withdraw", reason="Found.")
    assert owner.ask("brass key", only_context=True)["passages"] == []
