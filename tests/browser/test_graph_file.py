from playwright.sync_api import expect

from tests.memory.actions.cases import LOW, two_budgets
from tests.transfer.history import HOSTILE


def test_the_exported_graph_works_offline_and_shows_markup_as_text(remote, new_page, tmp_path, check_accessibility):
    two_budgets(remote)
    remote.remember(HOSTILE.replace("<img", "<video"), source="<i>Photo</i>")
    file = tmp_path / "graph.html"
    file.write_bytes(remote.request("GET", "/graph.html").content)
    assert "Copyright 2010" in file.read_text()
    page = new_page(file.as_uri(), offline=True)
    expect(page.locator("#nodes .ring")).to_have_count(2)
    expect(page.locator("#legend")).to_contain_text("superseded")

    page.get_by_label("Search").fill("photo")
    expect(page.locator("#nodes g:not(.faded)")).to_have_count(1)
    page.get_by_role("button", name="Lena Voss wrote").click()
    expect(page.locator("#chosen h2")).to_contain_text("</script><video src=x onerror=")
    expect(page.locator("#chosen")).to_contain_text("<i>Photo</i>")
    expect(page.locator("video, i")).to_have_count(0)

    page.get_by_role("button", name="Fit").click()
    fact = page.locator("#nodes g", has_text=LOW)
    fact.click()
    expect(page.locator("#chosen")).to_contain_text("5 million")
    place = fact.get_attribute("transform")
    page.get_by_label("Zoom in").click()
    expect(fact).not_to_have_attribute("transform", place)
    check_accessibility(page)
