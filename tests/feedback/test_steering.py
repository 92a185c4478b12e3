import pytest

from sessions_app.models import Answer

COMPANIES = {
    "liked": ["Varro", "Ostrand", "Bellmark", "Tirano", "Junco"],
    "disliked": ["Nexil", "Corvane", "Datum", "Pixelry", "Zentra"],
    "texts": ("{} is a company that builds {} cars.", "{} is a software company that sells {} tools."),
    "details": (
        ["electric", "racing", "luxury", "compact", "hybrid"],
        ["payroll", "design", "backup", "email", "chat"],
    ),
    "questions": ("Which companies build cars?", "Which companies sell software tools?", "List the companies."),
}
DISHES = {
    "liked": ["Ribollita", "Harira", "Borscht", "Laksa", "Sopa Verde"],
    "disliked": ["Pavlova", "Baklava", "Tiramisu", "Kulfi", "Malva"],
    "texts": ("The dish {} is a soup made with {}.", "The dish {} is a dessert made with {}."),
    "details": (["beans", "lentils", "beetroot", "noodles", "kale"], ["meringue", "honey", "coffee", "milk", "jam"]),
    "questions": ("Which dishes are soups?", "Which dishes are desserts?", "Name all the dishes."),
}


@pytest.mark.parametrize("story", [COMPANIES, DISHES], ids=["companies", "dishes"])
def test_the_feedback_dial(owner, story):
    groups = story["liked"], story["disliked"]
    for at, (names, text, details) in enumerate(zip(groups, story["texts"], story["details"], strict=True)):
        owner.remember(" ".join(map(text.format, names, details)), source=f"Digest {at}")
    *narrow, broad = story["questions"]

    def liked(context):
        return [any(name in fact["text"] for name in story["liked"]) for fact in context]

    unrated = owner.ask(broad, feedback_influence=0, only_context=True)["context"]
    for question, score in zip(narrow, (5, 1), strict=True):
        owner.call("PUT", f"/answers/{owner.ask(question)['qa_id']}/feedback", {"score": score, "alpha": 0.9})
    assert [fact["weight"] for fact in owner.facts()] == pytest.approx([0.95] * 5 + [0.05] * 5)

    steps = owner.post("/dial", query=broad)["steps"]
    assert [step["feedback_influence"] for step in steps] == [0, 0.2, 0.4, 0.6, 0.8, 1]
    assert [fact["id"] for fact in steps[0]["context"]] == [fact["id"] for fact in unrated]
    assert all(any(name in steps[0]["answer"] for name in names) for names in groups)
    ground = [sum(liked(step["context"][:5])) for step in steps]
    assert (ground, ground[-1]) == (sorted(ground), 5)
    assert Answer.objects.count() == 2

    owner.call("PUT", "/dial", {"feedback_influence": 1})
    reply = owner.ask(broad, top_k=5)
    assert liked(reply["context"]) == liked(reply["used"]) == [True] * 5


@pytest.mark.scripted
def test_a_comment_changes_nothing_until_it_is_remembered_as_a_correction(owner):
    owner.remember("The Alder Bridge is 400 metres long.", source="Survey")
    owner.remember("The Alder Bridge is 650 metres long.", source="Brochure")
    question = "How long is the Alder Bridge?"
    path = f"/answers/{owner.ask(question)['qa_id']}/feedback"
    assert owner.request("POST", f"{path}/correction").status_code == 409
    owner.call("PUT", path, {"score": 1, "reason": "wrong", "text": "650 metres is right."})
    assert owner.ask(question)["status"] == "conflict"
    corrected = owner.post(f"{path}/correction")
    assert (corrected["status"], "650" in corrected["value"]) == ("answered", True)
