"""A file's blocks stay true to its text through masking, erasing, export and import."""

import pytest

from language.masking.masks import MASK
from language.reading.files import read_file
from memory.models import Document
from operations.mask_stored import mask_stored
from tests.fake_secrets import token
from tests.operations.erasing.traces import traces, upload
from tests.transfer.test_round_trip import exported, move_to

pytestmark = pytest.mark.scripted

TOKEN = token()
# The heading is cut short, in the middle of its token.
NOTES = f"""# {"x" * 180}={TOKEN}

| Key | Lent for {TOKEN} |
|---|---|
| {TOKEN} | Oslo |

On 3 March 2024 at 10:00, Ana Lind <ana@example.com> wrote:
> The door code is 4821.
"""


def check_masked(document):
    blocks = {document.text[each.start : each.end]: each for each in document.read_blocks()}
    assert (blocks["Oslo"].header, blocks["Oslo"].row) == (f"Lent for {MASK}", MASK)
    assert blocks["The door code is 4821."].speaker == "Ana Lind"
    assert traces(TOKEN[4:16]) == []


def test_they_are_masked_on_the_way_in(owner):
    upload(owner, "notes.md", NOTES)
    check_masked(Document.objects.exclude(blocks=[]).get())


def test_they_are_masked_where_they_are_stored(owner, monkeypatch):
    with monkeypatch.context() as patch:
        for module in ("masks", "originals", "remnants"):
            patch.setattr(f"language.masking.{module}.secrets_in", lambda text: [])
        upload(owner, "notes.md", NOTES)
    mask_stored(Document.objects.get().dataset, "owner")
    check_masked(Document.objects.exclude(blocks=[]).get())


def test_they_travel_in_an_export_and_go_with_an_erasure(owner):
    notes = NOTES.replace(TOKEN, "Quillfeather")
    upload(owner, "notes.md", notes)
    move_to(owner, exported(owner.dataset), "copy")
    copy = Document.objects.get(dataset__name="copy")
    assert copy.blocks
    assert tuple(copy.read_blocks()) == read_file("notes.md", notes.encode()).parts[0].blocks
    owner.post(f"/documents/{copy.pk}/erase")
    assert Document.objects.get(pk=copy.pk).read_blocks() == []


def test_they_are_not_loaded_without_the_text(owner):
    owner.remember("The lift is in Leeds.")
    document = Document.objects.defer("text").get()
    assert document.get_deferred_fields() == {"text", "blocks"}
    assert [(each.start, each.end) for each in document.read_blocks()] == [(0, 21)]
