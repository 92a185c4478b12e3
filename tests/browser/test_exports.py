import pytest
from playwright.sync_api import expect

from tests.browser.chatting import open_page
from tests.language.reading.exports import chatgpt, zipped

pytestmark = pytest.mark.scripted


def test_an_export_is_one_row_and_its_bad_conversation_is_named(page, remote):
    conversations = [
        chatgpt("Bees", ("user", "The hive is in Leeds."), ("assistant", "The hive is in York.")),
        chatgpt("Wasps", ("user", 7)),
        chatgpt("Dogs", ("user", "The vet is Ann Lee.")),
    ]
    export = {
        "name": "chatgpt.zip",
        "mimeType": "application/zip",
        "buffer": zipped({"conversations.json": conversations}),
    }
    open_page(page, remote, "documents")
    page.get_by_label("Files", exact=True).set_input_files(export)
    expect(page.get_by_text('The conversation "Wasps" was not read.')).to_be_visible(timeout=60_000)
    expect(page.get_by_role("row").filter(has_text="chatgpt.zip")).to_have_count(1, timeout=20_000)
    expect(page.get_by_role("row").filter(has_text="2 documents")).to_contain_text("2 facts", timeout=20_000)
    page.get_by_role("table").get_by_role("link", name="chatgpt.zip").click()
    expect(page.get_by_role("row").filter(has_text="1 fact")).to_have_count(2, timeout=20_000)
    assert sorted(fact["text"] for fact in remote.get("/facts")["items"]) == [
        "The hive is in Leeds.",
        "The vet is Ann Lee.",
    ]
