"""A later edition updates the earlier row by row, whatever the search and the judge make of its cells."""

import pytest

from tests.memory.actions.cases import undo
from tests.operations.erasing.traces import upload

pytestmark = pytest.mark.scripted

FEES = {"Cut": 30, "Colour": 55, "Shave": 18, "Perm": 60, "Braids": 42, "Wash": 9}
RAISED = FEES | {"Perm": 65}


def table(fees):
    return "Service,Fee\n" + "".join(f"{service},£{fee}\n" for service, fee in fees.items())


def believed(caller):
    texts = [fact["text"] for fact in caller.facts("alive")]
    return sorted(
        (service, int(text.rpartition("£")[2].rstrip("."))) for text in texts for service in FEES if service in text
    )


def send(caller, *files):
    return [upload(caller, name, table(fees)) for name, fees in files]


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "the earlier arrives late"])
def test_a_changed_cell_is_updated_and_the_rest_stay_one_fact_each(owner, order):
    send(owner, *[("prices-2024.csv", FEES), ("prices-2025.csv", RAISED)][::order])
    assert believed(owner) == sorted(RAISED.items())
    assert owner.fact("£60")["state"] == "superseded"
    assert owner.conflicts() == []


def test_a_third_edition_can_bring_a_value_back(owner):
    send(owner, ("prices-2023.csv", FEES), ("prices-2024.csv", RAISED), ("prices-2025.csv", FEES))
    assert believed(owner) == sorted(FEES.items())


def test_two_branches_share_a_layout_and_are_no_editions(owner):
    send(owner, ("leeds.csv", FEES), ("york.csv", RAISED))
    assert {("Perm", 60), ("Perm", 65)} <= set(believed(owner))


def test_a_row_that_is_left_out_goes_in_a_revision_of_its_own(owner):
    shorter = {service: fee for service, fee in RAISED.items() if service != "Shave"}
    send(owner, ("prices-2024.csv", FEES), ("prices-2025.csv", shorter))
    assert believed(owner) == sorted(shorter.items())
    (revision,) = [each for each in owner.get("/revisions")["items"] if each["cause"] == "leave_out"]
    undo(owner, revision["number"])
    assert believed(owner) == sorted(RAISED.items())


def test_withdrawing_the_later_edition_brings_the_earlier_back(owner):
    _, (later,) = send(owner, ("prices-2024.csv", FEES), ("prices-2025.csv", RAISED))
    owner.post(f"/documents/{later['id']}/withdraw")
    assert believed(owner) == sorted(FEES.items())


def test_the_receipt_reads_as_a_comparison(owner):
    rows = [f"| {service} | £{fee} |" for service, fee in FEES.items()]
    text = "\n".join(["| Service | Fee |", "|---|---|", *rows])
    owner.remember(text, source="prices 2024")
    (edition,) = owner.remember(text.replace("£60", "£65"), source="prices 2025")["editions"]
    assert (edition["earlier"]["source"], edition["later"]["source"]) == ("prices 2024", "prices 2025")
    assert [edition[f"{name}_count"] for name in ("changed", "added", "dropped", "same")] == [1, 0, 0, 5]
    assert "£60" in edition["changed"][0]["before"]["text"]


def test_an_explanation_says_that_the_editions_decided(owner):
    send(owner, ("prices-2024.csv", FEES), ("prices-2025.csv", RAISED))
    old, new = (owner.fact(fee)["id"] for fee in ("£60", "£65"))
    (found,) = owner.get(f"/beliefs/{new}/comparisons?other={old}")["items"]
    assert found["verdict"] == "update"
    assert "Editions" in [stage["name"] for stage in found["stages"]]
