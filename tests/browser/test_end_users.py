from playwright.sync_api import expect

from tests.privacy.cases import RAISED, RENT, WHAT_RENT


def test_an_analyst_finds_an_end_user_reads_a_private_fact_and_shares_it(page_of, remote, check_accessibility):
    name = "<b>Ana</b> & co"
    remote.remember(RENT, source="Lease")
    remote.remember(f"{RAISED} My doctor is Zelkova.", end_user=name)
    page = page_of("analyst")
    page.goto(f"/datasets/{remote.dataset}/end-users")
    page.get_by_role("link", name=name).click()
    page.get_by_role("button", name=RAISED).click()
    expect(page.get_by_role("dialog")).to_contain_text(f"Private to {name}")
    page.keyboard.press("Escape")
    check_accessibility(page)

    page.get_by_role("row", name=RAISED).get_by_role("button", name="Share").click()
    expect(page.get_by_role("dialog").get_by_role("listitem").filter(has_text=RENT).first).to_contain_text("superseded")
    page.get_by_role("dialog").get_by_role("button", name="Share").click()
    expect(page.get_by_role("row", name=RAISED)).to_contain_text("Shared")
    expect(page.get_by_role("row", name="Zelkova")).to_contain_text("Private")
    assert remote.ask(WHAT_RENT)["value"] == "950 euros"
