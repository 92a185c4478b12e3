from playwright.sync_api import expect

from memory.limits import MAX_QUERY_CHARACTERS
from tests.browser.chatting import open_page


def test_a_message_over_the_limit_stays_in_its_box_and_its_job_as_a_document_can_be_cancelled(page, remote):
    text = " ".join(f"Kiln K{number} is in bay {number}." for number in range(600))
    open_page(page, remote)
    box = page.get_by_role("textbox", name="Message")
    box.fill(text)
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(f"may have {MAX_QUERY_CHARACTERS:,} characters")
    assert box.input_value() == text
    page.get_by_role("button", name="Add as a document").click()
    page.get_by_label("Source", exact=True).fill("Kilns")
    page.get_by_role("button", name="Remember", exact=True).click()
    card = page.locator(".job")
    card.get_by_role("button", name="Cancel Kilns").click()
    expect(card).to_contain_text("What it had stored is withdrawn.")
    assert not remote.facts("alive")
