"""The main job through the chat page, on the real engine."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.chatting import node, open_page, paste, say, wait_until
from tests.memory.actions.cases import BUDGET, HIGH, LOW

STORIES = {
    "a ferry terminal": {
        "first": "Ingrid Solheim leads the Skarvik Terminal project. Its budget is 12 million kroner.",
        "second": "The Skarvik Terminal project is led by Pavel Dvorak. It has a budget of 19 million kroner.",
        "question": "What is the budget of the Skarvik Terminal project?",
        "correction": "Correction: the budget is 19 million kroner.",
        "values": ("12 million", "19 million"),
    },
    "a clinical trial": {
        "first": "The Lumen Trial enrolled 340 patients. Its principal investigator is Nadia Farouk.",
        "second": "Owen Whitlock is the principal investigator of the Lumen Trial. The trial enrolled 415 patients.",
        "question": "How many patients did the Lumen Trial enrol?",
        "correction": "The Lumen Trial actually enrolled 415 patients. The earlier count was wrong.",
        "values": ("340", "415"),
    },
    "a music festival": {
        "first": "Tidewater Festival takes place in Porthaven. A ticket to Tidewater Festival costs 85 pounds.",
        "second": "Tidewater Festival is held in Marlow. The price of a ticket is 110 pounds.",
        "question": "How much does a ticket to Tidewater Festival cost?",
        "correction": "Update: a ticket to Tidewater Festival now costs 110 pounds.",
        "values": ("85", "110"),
    },
}


@pytest.mark.parametrize("subject", STORIES)
def test_two_reports_disagree_and_the_graph_follows_without_a_reload(page, remote, subject):
    story = STORIES[subject]
    old, new = story["values"]
    open_page(page, remote)
    page.evaluate("window.neverReloaded = true")

    expect(paste(page, "First report", story["first"])).to_contain_text("2 facts, no conflicts")
    expect(node(page, old)).to_have_attribute("data-state", "alive")
    place = node(page, old).get_attribute("transform")

    expect(paste(page, "Second report", story["second"]).locator("summary")).to_contain_text("2 conflicts")
    expect(page.locator("[data-edge=contradicts]")).to_have_count(2)
    expect(node(page, old)).to_have_attribute("data-disputed", "true")

    answer = say(page, story["question"])
    expect(answer.locator(".side", has_text=old)).to_contain_text("First report")
    answer.locator(".side", has_text=new).get_by_role("button", name="Second report").click()
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text(new)
    page.keyboard.press("Escape")
    expect(page.locator("[data-belief-id].used")).to_have_count(2)

    answer.get_by_label("Thumbs up").click()
    expect(answer.get_by_role("row").filter(has_text=old)).to_contain_text("0.50 → 0.55")
    expect(node(page, old)).to_have_attribute("data-weight", "0.55")
    expect(node(page, old)).to_have_attribute("data-disputed", "true")

    corrected = say(page, story["correction"])
    expect(corrected).to_have_attribute("data-status", "answered")
    expect(corrected.locator(".answer-text", has_text=new)).to_be_visible()
    expect(node(page, old)).to_have_attribute("data-state", "superseded")
    expect(page.locator("[data-edge=supersedes]").first).to_be_attached()
    expect(page.locator("[data-belief-id][data-disputed=true]")).to_have_count(2)
    assert node(page, old).get_attribute("transform") == place
    assert page.evaluate("window.neverReloaded")


def test_receipts_come_back_after_a_reload_and_cards_follow_a_decision(page, remote):
    open_page(page, remote)
    paste(page, "Plan", LOW)
    page.reload()
    expect(page.locator("[data-job=done]")).to_contain_text("Plan")
    say(page, BUDGET)
    paste(page, "Review", HIGH)
    card = say(page, BUDGET).locator(".conflict")
    expect(card).to_contain_text("open conflict")

    [conflict] = remote.conflicts()
    remote.post(f"/conflicts/{conflict['id']}/decision", outcome="keep", fact_id=remote.fact("5 million")["id"])
    for _ in ("live", "after a reload"):
        expect(card).to_contain_text("resolved conflict")
        expect(card.locator(".side", has_text=LOW)).to_contain_text("refuted")
        expect(page.locator(".thread > article")).to_contain_text(["Plan", LOW, "Review", "Sources disagreed"])
        expect(page.locator("[data-job=done] [data-badge=open]")).to_have_count(0)
        page.reload()
    page.get_by_role("button", name="New session", exact=True).click()
    expect(page.locator("[data-job]")).to_have_count(0)


def test_html_in_a_fact_shows_as_text(page, remote):
    markup = "<video src=x onerror=alert(1)>"
    open_page(page, remote)
    card = paste(page, "<b>Memo</b>", f"The motto of Quill Bakery is {markup} fresh daily.")
    card.locator("summary").click()
    card.get_by_role("button", name=markup).click()
    expect(page.get_by_label("Details").get_by_role("heading", name=markup)).to_be_visible()
    page.get_by_label("Details").get_by_role("button", name="<b>Memo</b>").first.click()
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text(markup)
    assert page.locator(":is(main, dialog) :is(video, b)").count() == 0
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Table").click()
    expect(say(page, "What is the motto of Quill Bakery?")).to_contain_text(markup)
    assert page.locator("main :is(video, b)").count() == 0


def test_uploaded_files_are_read_and_one_that_cannot_be_is_named(page, remote):
    open_page(page, remote)
    notes = {"name": "notes.md", "mimeType": "text/markdown", "buffer": b"Kestrel Mill employs 48 people."}
    broken = {"name": "scan.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4 cut short"}
    page.get_by_label("Files", exact=True).set_input_files([notes, broken])
    card = page.locator("[data-job=done]")
    expect(card).to_contain_text("1 fact")
    expect(card).to_contain_text("Not read: scan.pdf")
    expect(node(page, "48 people")).to_be_visible()


def test_a_newcomer_creates_a_dataset_and_is_led_through_the_example(page):
    page.goto("/")
    page.get_by_label("New dataset").fill("first steps")
    page.keyboard.press("Enter")
    for step in ("Council briefing", "Now add a report that disagrees"):
        page.get_by_role("button", name=step).click()
        page.get_by_role("button", name="Remember", exact=True).click()
    page.get_by_role("button", name="Now ask about it").click()
    expect(page.locator(".answer")).to_have_attribute("data-status", "conflict")


def test_a_failed_check_is_shown_as_failed_and_can_be_retried(page, remote):
    job = remote.post("/remember", text="Kestrel Mill employs 48 people.", source="Census", wait=True)
    # The real engine cannot be made to fail from outside, so the page is told that it did.
    failed = {**job, "id": 0, "state": "failed", "error": "The model ran out of memory.", "receipt": None}
    page.route("**/jobs?state=failed*", lambda route: route.fulfill(json={"items": [failed], "count": 1}))
    page.route("**/jobs/0", lambda route: route.fulfill(json=failed))
    page.route("**/jobs/0/retry", lambda route: route.fulfill(json={**job, "id": 0}))
    open_page(page, remote)
    expect(page.locator("[data-job=failed]")).to_contain_text("The model ran out of memory.")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("[data-job=done]")).to_contain_text("1 fact")


def test_a_late_reply_to_a_retry_does_not_cover_the_receipt(page, remote):
    job = {**remote.post("/remember", text="Kestrel Mill employs 48 people.", wait=True), "id": 0}
    failed = {**job, "state": "failed", "error": "The model ran out of memory.", "receipt": None}
    sockets, retries = [], []
    page.route_web_socket("**/ws/**", lambda socket: sockets.append(socket))
    page.route("**/jobs?state=failed*", lambda route: route.fulfill(json={"items": [failed], "count": 1}))
    page.route("**/jobs/0", lambda route: route.fulfill(json=job))
    page.route("**/jobs/0/retry", lambda route: retries.append(route))
    page.goto(f"/datasets/{remote.dataset}/chat")
    page.get_by_role("button", name="Try again").click()
    wait_until(page, lambda: sockets and retries)
    sockets[0].send(json.dumps({**job, "type": "job", "receipt": None}))
    expect(page.locator("[data-job=done]")).to_be_visible()
    retries[0].fulfill(json={**failed, "state": "queued", "error": None})
    page.wait_for_timeout(300)
    assert page.locator("[data-job]").get_attribute("data-job") == "done"
