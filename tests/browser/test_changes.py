"""How the pages show an edition, and why two facts clashed."""

from playwright.sync_api import expect

from tests.browser.chatting import open_page

FEES = "Service,Fee\nDry cut,£18\nPerm,£{}\nHighlights,£75\nBlow dry,£22\nBeard trim,£9\n"


def test_an_editions_receipt_is_a_comparison_and_a_fact_shows_how_it_was_judged(page, remote):
    open_page(page, remote, "documents")
    for count, (year, fee) in enumerate([(2024, 60), (2025, 66)], 1):
        file = {"name": f"price list {year}.csv", "mimeType": "text/csv", "buffer": FEES.format(fee).encode()}
        page.get_by_label("Files", exact=True).set_input_files(file)
        expect(page.locator("[data-job=done]")).to_have_count(count)
    edition = page.locator(".edition")
    expect(edition.locator("summary")).to_contain_text("1 changed, 0 added, 0 dropped, 4 the same")
    edition.locator("summary").click()
    expect(edition.locator("del")).to_have_text("£60")
    edition.get_by_role("button", name="£66").click()
    details = page.get_by_role("dialog")
    details.get_by_text("How it compares with the nearest facts").click()
    expect(details).to_contain_text("Search")
