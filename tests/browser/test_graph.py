"""The graph page."""

from itertools import combinations

from playwright.sync_api import expect

from tests.browser.chatting import node, open_page

SHOWN_LABELS = """() => [...document.querySelectorAll(".drawing text:not([display])")]
    .map((text) => text.getBoundingClientRect().toJSON())"""


def test_labels_do_not_overlap_and_the_table_holds_the_same_beliefs(page, remote):
    remote.remember(
        "Orla Quinn manages Fernhill Farm. Fernhill Farm covers 90 hectares. Fernhill Farm supplies Dunmore Dairy. "
        "Dunmore Dairy is based in Kilbride. Dunmore Dairy employs 31 people. Sean Walsh owns Dunmore Dairy.",
        source="Survey",
    )
    remote.remember("Fernhill Farm covers 140 hectares.", source="Land register")
    open_page(page, remote, "graph")
    expect(page.locator("[data-belief-id]")).to_have_count(7)
    boxes = page.evaluate(SHOWN_LABELS)
    assert len(boxes) >= 12
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]

    node(page, "140 hectares").click()
    expect(page.get_by_label("Details")).to_contain_text("Land register")
    expect(page.get_by_label("Details")).to_contain_text("90 hectares")
    page.get_by_role("button", name="Table").click()
    expect(page.locator("tbody tr")).to_have_count(7)


def test_a_dropped_socket_is_shown_and_nothing_is_missed(page, remote):
    sockets, line = [], {"up": True}

    def relay(socket):
        sockets.append(socket)
        if line["up"]:
            socket.connect_to_server()

    page.route_web_socket("**/ws/**", relay)
    open_page(page, remote, "graph")
    line["up"] = False
    sockets[-1].close()
    expect(page.get_by_text("Live updates are down")).to_be_visible()
    remote.remember("Alder Bridge opened in 1931.")
    while len(sockets) < 2:
        page.wait_for_timeout(100)
    line["up"] = True
    sockets[-1].close()
    expect(node(page, "1931")).to_have_attribute("data-state", "alive")
    expect(page.get_by_text("Live updates are down")).to_be_hidden()


def test_a_forgotten_conclusion_flashes_and_leaves_and_why_names_the_cause(page, remote):
    remote.remember("Alder Bridge was inspected in May.", source="Inspection log")
    fact = remote.fact("inspected")["id"]
    remote.post("/conclusions", text="The permit can be renewed.", justifications=[{"premises": [fact]}])
    open_page(page, remote, "graph")
    expect(page.locator("[data-edge=depends_on]")).to_have_count(1)
    node(page, "inspected").click()
    page.get_by_text("Why?").click()
    expect(page.locator(".why")).to_contain_text("Stated in Inspection log")

    page.evaluate("document.addEventListener('animationstart', (event) => (window[event.animationName] = true))")
    remote.post(f"/beliefs/{fact}/refute", reason="The inspector never came.")
    expect(node(page, "permit")).to_have_count(0)
    assert page.evaluate("window.forget")
    expect(node(page, "inspected")).to_have_attribute("data-state", "refuted")
    expect(page.locator(".why")).to_contain_text("The inspector never came.")
