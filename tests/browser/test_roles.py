"""The main path of each kind of user, from their invitation on, with no shell."""

import json

import httpx
from playwright.sync_api import expect

from tests.browser.chatting import confirm, open_page, say
from tests.memory.actions.cases import BUDGET, HIGH, LOW, two_budgets


def go(page, word):
    """By the nav, as a person would."""
    link = page.get_by_role("navigation").locator(f"a[href$='/{word}']")
    if not link.is_visible():
        page.get_by_role("navigation").locator("summary").click()
    link.click()
    page.wait_for_url(f"**/{word}")


def test_a_reader_on_a_phone_asks_and_follows_an_entity_to_its_source(page_of, remote):
    conflict, _, high = two_budgets(remote)
    page = page_of("reader", viewport={"width": 375, "height": 700})
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Chat", "Graph", "Documents", "Entities"])
    answer = say(page, BUDGET)
    answer.get_by_label("Thumbs up").click()
    answer.get_by_role("table").get_by_role("button", name=LOW).click()
    expect(page.get_by_label("Details")).to_be_in_viewport()
    answer.get_by_role("link", name="Project Heron").click()
    expect(page.get_by_role("region", name="Disputed")).to_contain_text(LOW)

    remote.post(f"/conflicts/{conflict['id']}/decision", outcome="changed", fact_id=high)
    expect(page.locator(".timeline > li")).to_contain_text([HIGH, LOW])
    expect(page.get_by_role("region", name="Disputed")).to_be_hidden()
    expect(page.get_by_role("region", name="Believed now")).not_to_contain_text(LOW)
    page.locator(".timeline").get_by_role("button", name="Plan").click()
    page.get_by_role("link", name="All its facts").click()
    expect(page.locator("mark[data-mark=superseded]")).to_have_text(LOW)
    page.get_by_role("button", name=LOW).click()
    expect(page.get_by_role("dialog")).to_contain_text("Superseded by")
    for verb in ("Reinstate", "Withdraw", "Erase"):
        expect(page.get_by_role("button", name=verb)).to_have_count(0)


def test_a_member_uploads_a_folder_edits_a_file_and_pastes(page_of, remote, tmp_path):
    folder = tmp_path / "heron"
    for path, text in {"2024/plan.txt": LOW, "2025/plan.txt": HIGH, ".git/x.txt": "Hidden.", "a.pdf": "Cut"}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    page = page_of("member")
    go(page, "documents")
    expect(page.get_by_text("No documents yet")).to_be_visible()
    page.get_by_label("Folder", exact=True).set_input_files(folder)
    expect(page.locator("[data-job=done]")).to_contain_text("1 conflict")
    expect(page.locator("[data-job=done]")).to_contain_text("Not read: heron/a.pdf")
    expect(page.get_by_role("row", name="1 disputed")).to_have_count(2)

    (folder / "2025/plan.txt").write_text(LOW)
    drop(page, folder)
    expect(page.get_by_role("radio", name="Keep both")).to_be_checked()
    page.get_by_role("radio", name="Replace 2025/plan.txt").check()
    confirm(page, "Upload")
    expect(page.get_by_role("row", name="replaced")).to_have_count(1)
    expect(page.get_by_role("row", name="disputed")).to_have_count(0)
    assert remote.get("/documents")["count"] == 3

    page.get_by_role("button", name="Paste text").click()
    page.get_by_label("Text", exact=True).fill("Ines Duarte leads Project Heron.")
    page.get_by_label("Source").fill("Memo")
    page.get_by_label("Date (optional)").fill("2025-03-04")
    confirm(page, "Remember")
    expect(page.locator("tbody tr")).to_have_count(4)
    page.get_by_label("Search", exact=True).fill("ines")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("4 Mar 2025")
    expect(page.get_by_role("button", name="Withdraw")).to_have_count(0)


def drop(page, *paths):
    """As from a file manager, which a script in the page cannot imitate."""
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": data})


def test_more_files_than_a_request_takes_go_in_several_and_one_too_large_is_named(page, remote, tmp_path):
    for number in range(101):
        (tmp_path / f"{number}.txt").write_text("Hello?")
    open_page(page, remote, "documents")
    with (tmp_path / "huge.txt").open("wb") as huge:
        huge.truncate(json.loads(page.locator("#limits").text_content())["file_bytes"] + 1)
    drop(page, *tmp_path.iterdir())
    expect(page.locator(".job", has_text="huge.txt")).to_contain_text("larger than 50 MB")
    expect(page.locator("#count")).to_have_text("101")


def test_an_analyst_goes_from_an_entity_to_review_and_withdraws_a_document(page_of, remote):
    remote.remember("Kestrel Mill employs 48 people.", source="Census")
    remote.remember("Kestrel Mill employs 90 people.", source="Leaflet")
    remote.remember(LOW, source="Plan")
    remote.remember(HIGH, source="Review")
    page = page_of("analyst")
    go(page, "entities")
    page.get_by_label("Search").fill("heron")
    expect(page.locator(".entities li")).to_have_count(1)
    page.get_by_role("link", name="Project Heron").click()
    page.get_by_role("link", name="Decide in review").click()
    page.locator(".side", has_text=HIGH).get_by_role("button", name="Keep this one").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("#decisions")).to_contain_text("Rejected")

    go(page, "documents")
    page.get_by_role("row", name="Leaflet").get_by_role("button", name="Withdraw").click()
    confirm(page, "Withdraw")
    go(page, "review")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    go(page, "audit")
    expect(page.locator("tbody tr")).to_contain_text(["90 people", LOW])
    expect(page.locator("nav a[href$='/settings']")).to_have_count(0)


def test_an_admin_sets_the_policy_and_manages_people_and_keys(page_of, new_page, remote, server, problems):
    page = page_of("admin")
    go(page, "settings")
    page.get_by_role("radio", name="Latest").check()
    page.get_by_label("Goes to review from").fill("0.7")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#saved")).to_contain_text("Saved.")
    assert [remote.get("")[name] for name in ("policy", "suspect_threshold", "effect_threshold")] == [
        "latest",
        0.7,
        0.7,
    ]

    page.get_by_role("link", name="Members", exact=True).click()
    page.get_by_role("button", name="Leave").click()
    page.get_by_role("dialog").get_by_role("button", name="Leave").click()
    expect(page.get_by_role("alert")).to_contain_text("last admin")
    problems.clear()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Invite somebody").click()
    page.get_by_role("radio", name="Reader").check()
    page.get_by_role("button", name="Make the link").click()
    guest = new_page(page.get_by_role("textbox", name="Link").input_value())
    expect(guest.get_by_role("main")).to_contain_text("with the reader role")
    page.keyboard.press("Escape")
    page.get_by_role("row", name="Anybody with the link").get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Waiting invitations")).to_have_count(0)

    colleague = page_of("member")
    page.reload()
    page.get_by_label(f"Role of member-{remote.dataset}").select_option("analyst")
    expect(page.locator("#toasts")).to_contain_text("now has the analyst role")
    open_page(colleague, remote, "review")
    assert not problems
    page.get_by_role("button", name="Remove").click()
    confirm(page, "Remove")
    expect(colleague.locator("body")).to_have_attribute("data-socket", "ended")
    colleague.close()
    problems[:] = [each for each in problems if "404" not in each]  # What their page was still loading is refused.

    page.get_by_role("link", name="Keys", exact=True).click()
    page.get_by_role("button", name="New key").click()
    page.get_by_role("textbox", name="Name").fill("support-bot")
    page.get_by_role("button", name="Make the key").click()
    key = page.get_by_role("textbox", name="Key").input_value()
    with httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {key}"}, trust_env=False) as bot:
        assert bot.get(f"/api/v1/datasets/{remote.dataset}").json()["role"] == "member"
        page.reload()
        page.get_by_role("row", name="support-bot").get_by_role("button", name="Revoke").click()
        assert key not in page.content()
        confirm(page, "Revoke")
        assert bot.get("/api/v1/datasets").status_code == 401


def test_the_owner_exports_a_dataset_deletes_it_and_imports_it_again(page, remote):
    two_budgets(remote)
    page.goto(f"/datasets/{remote.dataset}/settings?tab=data")
    with page.expect_download() as export:
        page.get_by_role("link", name="Download: The whole dataset").click()
    for link in page.get_by_role("link", name="Download").all():
        assert page.request.get(link.get_attribute("href")).ok
    page.get_by_role("button", name="Delete this dataset").click()
    for name in ("another", remote.dataset):
        assert remote.request("GET", "").status_code == 200
        page.get_by_label("To confirm").fill(name)
        page.get_by_role("button", name="Delete it for good").click()
    page.wait_for_url("/")
    assert remote.request("GET", "").status_code == 404

    page.goto("/import")
    page.get_by_label("Export").set_input_files(export.value.path())
    page.get_by_role("button", name="Import").click()
    page.wait_for_url(f"/datasets/{remote.dataset}/documents")
    expect(page.get_by_role("row", name="1 disputed")).to_have_count(2)
