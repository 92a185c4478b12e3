"""Small situations that several test files start from."""

LOW = "Project Heron has a budget of 2 million euros."
HIGH = "Project Heron has a budget of 5 million euros."
BUDGET = "What is the budget of Project Heron?"


def two_budgets(caller):
    """Returns the open conflict, and its two facts' ids."""
    caller.remember(LOW, source="Plan")
    caller.remember(HIGH, source="Review")
    (conflict,) = caller.conflicts()
    return conflict, caller.fact("2 million")["id"], caller.fact("5 million")["id"]


def states(caller):
    beliefs = caller.get("/beliefs?limit=1000")["items"]
    return {each["id"]: (each["state"], each["disputed"], each["importance"], each["successor_id"]) for each in beliefs}


def state(caller, pk):
    return caller.get(f"/beliefs/{pk}")["state"]


def latest(caller):
    return caller.get("/revisions?limit=1")["items"][0]


def undo(caller, number):
    return caller.post(f"/revisions/{number}/undo")


def conclude(caller, text, *premises):
    return caller.post("/conclusions", text=text, justifications=[{"premises": list(premises)}])["id"]


def refused(caller, path, status, method="POST", **body):
    """Checks that nothing changed, and returns the cause."""
    before = caller.get("")["revision"], states(caller)
    response = caller.request(method, path, body)
    assert response.status_code == status, response.content
    assert (caller.get("")["revision"], states(caller)) == before
    return response.json()["cause"]
