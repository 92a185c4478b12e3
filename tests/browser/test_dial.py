from playwright.sync_api import expect


def test_an_admin_sweeps_a_question_and_saves_the_default(page, remote):
    remote.remember("Varro is a company that builds cars. Nexil is a company that sells software.", source="Digest")
    for question, score in (("Who builds cars?", 5), ("Who sells software?", 1)):
        remote.call("PUT", f"/answers/{remote.ask(question)['qa_id']}/feedback", {"score": score, "alpha": 0.9})

    page.goto(f"/datasets/{remote.dataset}/dial")
    page.get_by_label("Question").fill("List the companies.")
    page.get_by_role("button", name="Sweep").click()
    expect(page.locator("#chart circle")).to_have_count(12)
    page.locator("#influence").press("End")
    expect(page.locator(".dial-ranking li").first).to_contain_text("Varro")
    expect(page.locator("#answers .selected")).to_contain_text("Varro")

    page.get_by_role("button", name="Save 1 as the default").click()
    expect(page.locator("#default")).to_have_text("1")
    assert remote.get("")["feedback_influence"] == 1
    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("() => innerWidth === 375 && document.documentElement.scrollWidth <= 375")
