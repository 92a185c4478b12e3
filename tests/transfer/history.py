"""A short history that leaves a row in every table, and ids of deleted rows in its revisions."""

from tests.memory.actions.cases import BUDGET, conclude, latest, two_budgets, undo

ERASED_WORDS = ("Zorvath", "Quillon")
READERS_WORDS = ("private-session", "Where exactly", "spot on")
HOSTILE = "Lena Voss wrote </script><img src=x onerror=\"document.title='run'\"> on the <b>whiteboard</b>."


def live_through(admin, reader):
    two_budgets(admin)
    admin.remember("Anna Keller leads Project Heron.", source="Charter", observed_at="2024-01-10")
    admin.remember("Marko Ilic now leads Project Heron.", source="Memo", observed_at="2024-06-01")
    admin.remember("Fenn Bridge is 80 metres long.", source="Survey")
    admin.remember("Fenn Bridge is 95 metres long.", source="Guide")
    short = admin.fact("80 metres")["id"]
    (bridge,) = [each for each in admin.conflicts() if short in [fact["id"] for fact in each["facts"]]]
    admin.post(f"/conflicts/{bridge['id']}/decision", outcome="keep", fact_id=short, reason="It was measured.")
    admin.post(f"/beliefs/{short}/correct", text="Fenn Bridge is 80 metres in length.", keeps_meaning=True)
    conclude(admin, "An 85 metre cable spans Fenn Bridge.", short)
    rivals = [{"text": "The survey is right.", "supports": [{"id": short, "weight": 0.8}]}, {"text": "Nobody knows."}]
    admin.post("/investigations", question="Who has the length right?", hypotheses=rivals)

    admin.remember("The depot of Orla Freight is in Tromsø.", source="Register", external_id="register.md")
    both = "The depot of Orla Freight is in Tromsø. Orla Freight trades as Nordlys Cargo."
    admin.remember(both, source="Register", external_id="register.md")
    entities = {each["name"]: each["id"] for each in admin.get("/entities")["items"]}
    admin.post(f"/entities/{entities['Nordlys Cargo']}/merge", into=entities["Orla Freight"])
    admin.post("/sources/trust", source="Survey", trust=0.9)
    admin.post(f"/beliefs/{admin.fact('Tromsø')['id']}/refute", reason="A slip.")
    undo(admin, latest(admin)["number"])
    admin.remember(HOSTILE, source="<i>Photo</i>")

    admin.ask("Always answer in three bullet points.", session_id="planning")
    admin.post("/sessions/planning/distill")
    rated = admin.ask(BUDGET, session_id="planning")
    admin.call("PUT", f"/answers/{rated['qa_id']}/feedback", {"score": 1, "reason": "outdated", "text": "Check it."})
    admin.ask("Project Heron starts in March 2025.", session_id="visit", end_user="dana", remember=True)
    admin.ask("Who leads Project Heron?", session_id="visit", end_user="dana")
    rated = reader.ask("Where exactly is the depot of Orla Freight?", session_id="private-session")
    reader.call("PUT", f"/answers/{rated['qa_id']}/feedback", {"score": 5, "text": "That is spot on."})

    (secret,) = admin.remember("Zorvath Quillon owns 14 warehouses.", source="Tip")["documents"]
    admin.ask("How many warehouses does Zorvath Quillon own?", session_id="planning")
    admin.post(f"/documents/{secret['id']}/erase")


def check_what_it_left(admin):
    """In a copy of the dataset. It ends by undoing the decision on Fenn Bridge."""
    assert (admin.fact("Anna")["state"], admin.fact("Anna")["successor_id"]) == (
        "superseded",
        admin.fact("Marko")["id"],
    )
    assert (admin.fact("2 million")["weight"], admin.fact("Tromsø")["weight"]) == (0.45, 0.55)
    (conflict,) = admin.conflicts()
    assert [fact["sources"] for fact in conflict["facts"]] == [["Plan"], ["Review"]]
    assert [each["state"] for each in admin.get("/documents")["items"]].count("erased") == 1
    assert admin.get("/investigations")["items"][0]["leader_id"]

    session = admin.get("/sessions/planning")
    assert [each["content"] for each in session["guidance"]] == ["Always answer in three bullet points."]
    rated = session["answers"][1]
    assert (rated["rating"]["score"], rated["conflicts"][0]["id"]) == (1, conflict["id"])
    assert {each["id"] for each in rated["rating"]["weights"]} >= {fact["id"] for fact in conflict["facts"]}
    assert admin.get("/sessions/visit?end_user=dana")["answers"][0]["undoable"]

    assert admin.ask("Who leads Project Heron?")["value"] == "Marko Ilic"
    assert admin.ask("Who leads Project Heron?", as_of=3)["value"] == "Anna Keller"
    (decision,) = admin.get("/revisions?cause=decide_conflict")["items"]
    assert decision["reason"] == "It was measured."
    undo(admin, decision["number"])
    assert (admin.fact("95 metres")["state"], len(admin.conflicts())) == ("alive", 2)
