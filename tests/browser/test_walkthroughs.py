"""The first run: the home page's walkthroughs, and the guide in a demo dataset."""

from playwright.sync_api import expect

from tests.browser.chatting import node


def test_a_walkthrough_is_one_click_a_step_from_the_home_page_to_its_end(page, check_accessibility):
    page.goto("/")
    row = page.get_by_role("listitem").filter(has_text="Evidence falls")
    expect(row).to_be_visible()
    check_accessibility(page)
    row.get_by_role("button", name="Start").click()
    expect(node(page, "by March")).to_have_attribute("data-state", "alive")
    check_accessibility(page)

    page.goto("/")
    row.get_by_role("button", name="Now add the audit's finding").click()
    expect(node(page, "by January")).to_have_attribute("data-state", "alive")
    expect(node(page, "ninety days")).to_have_count(0)

    guide = page.get_by_role("region", name="Walkthrough")
    guide.get_by_role("button", name="Ask when it knew").click()
    expect(page.locator(".answer")).to_contain_text("January")
    expect(page.locator(".node.used", has_text="by January")).to_be_visible()
    guide.get_by_role("link", name="See the scoreboard").click()
    expect(page.get_by_label("Plain retrieval")).to_contain_text("Cites 1 retired belief")

    guide.get_by_role("button", name="Undo the audit's finding").click()
    expect(node(page, "ninety days")).to_have_attribute("data-state", "alive")
    guide.get_by_role("button", name="Start again").click()
    page.wait_for_url("**/demo-evidence-falls-2/graph")
    expect(guide.get_by_role("button", name="Now add the audit's finding")).to_be_visible()
