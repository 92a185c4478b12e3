"""Sessions, second thoughts and guidance in the chat."""

from playwright.sync_api import expect

from tests.browser.chatting import node, open_page, say

HANDBOOK = "Mira Kovac leads the Harbour Depot. The Harbour Depot has 40 loading bays."


def test_a_session_is_resumed_renamed_and_deleted(page, remote):
    remote.remember(HANDBOOK, source="Handbook")
    open_page(page, remote)
    say(page, "How many loading bays does the Harbour Depot have?").get_by_label("Thumbs up").click()
    say(page, "and who leads it?").get_by_role("button", name="Handbook").click()
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text("Mira Kovac")
    page.keyboard.press("Escape")

    sessions = page.get_by_role("complementary", name="Sessions")
    sessions.get_by_role("button", name="New session").click()
    expect(page.locator(".answer")).to_have_count(0)
    sessions.get_by_role("link").click()
    expect(page.locator(".answer")).to_have_count(2)
    expect(page.get_by_label("Thumbs up").first).to_have_attribute("aria-pressed", "true")

    sessions.get_by_role("link").hover()
    sessions.get_by_label("Rename").click()
    page.keyboard.type("Depot")
    page.keyboard.press("Enter")
    expect(page.locator("#session-title")).to_have_text("Depot")
    sessions.get_by_role("link").hover()
    sessions.get_by_label("Delete").click()
    page.get_by_role("button", name="Delete the session").click()
    expect(sessions.get_by_role("link")).to_have_count(0)
    expect(page.locator(".answer")).to_have_count(0)


def test_a_thumbs_down_becomes_a_correction_that_can_be_undone(page, remote):
    remote.remember(HANDBOOK, source="Handbook")
    open_page(page, remote)
    answer = say(page, "How many loading bays does the Harbour Depot have?")
    answer.get_by_label("Thumbs down").click()
    answer.get_by_role("radio", name="outdated").check()
    answer.get_by_label("Comment").fill("The Harbour Depot now has 55 loading bays.")
    answer.get_by_role("button", name="Remember it as a correction").click()

    corrected = page.locator(".answer").nth(1)
    expect(corrected.locator(".answer-text")).to_contain_text("55")
    expect(answer.locator(".outdated")).to_contain_text("55 loading bays")
    expect(node(page, "40 loading bays")).to_have_attribute("data-state", "superseded")

    corrected.get_by_role("button", name="Undo").click()
    expect(corrected).to_contain_text("no longer remembered")
    expect(node(page, "40 loading bays")).to_have_attribute("data-state", "alive")
    expect(answer.locator(".outdated")).to_have_count(0)


def test_the_chat_asks_which_is_right(page, remote):
    remote.call("PATCH", "", {"effect_threshold": 1})  # Every clash is then borderline, however sure the judge is.
    open_page(page, remote)
    say(page, "I live in Ghent.")
    answer = say(page, "I live in Turin.")
    expect(answer).to_contain_text("Which is right?")
    answer.get_by_role("button", name="What I just said").click()
    expect(node(page, "Ghent")).to_have_attribute("data-state", "superseded")
    expect(answer.get_by_role("button", name="What I just said")).to_have_count(0)


def test_guidance_is_shown_edited_kept_for_new_sessions_and_retired(page, remote):
    remote.remember(HANDBOOK, source="Handbook")
    open_page(page, remote)
    say(page, "Keep a warm tone in notes to customers.")
    expect(say(page, "Who leads the Harbour Depot?")).to_contain_text("1 not applied")

    page.get_by_role("button", name="Guidance").click()
    panel = page.get_by_role("region", name="Guidance", exact=True)
    panel.get_by_label("Edit").click()
    panel.get_by_label("Guidance entry").fill("Always answer in bullet points.")
    page.keyboard.press("Enter")
    expect(panel.locator("[data-badge=applied]")).to_be_visible()
    expect(say(page, "Who leads the Harbour Depot?").locator("ul.answer-text")).to_contain_text("Mira Kovac")

    panel.get_by_role("button", name="Keep for new sessions").click()
    expect(panel).to_contain_text("Every new session starts with")
    page.get_by_role("button", name="New session", exact=True).click()
    expect(panel.get_by_role("listitem")).to_have_count(1)
    panel.get_by_label("Retire").click()
    expect(panel.get_by_role("listitem")).to_have_count(0)
