"""Withdrawing, restoring and erasing a whole file, a part of one, or one version."""

from email.message import EmailMessage

import pytest

from memory.models import File
from tests.memory.actions.cases import refused, undo
from tests.operations.erasing.traces import stored, traces, upload

pytestmark = pytest.mark.scripted

WORDS = ["zelkova", "quorlaxin", "flimbrazol", "snorkelin", "blorange", "glimmer"]


def email(body="The dose is quorlaxine."):
    """With a note, a picture that cannot be read, and a forwarded email that has a note of its own."""
    inner, outer = EmailMessage(), EmailMessage()
    for message, sender, text in ((inner, "Orlo", "The ward is on Mill Lane."), (outer, "Zelkova", body)):
        message["From"], message["Subject"] = f"{sender} <mail@example.org>", "Notes"
        message.set_content(text)
    inner.add_attachment("The cure is snorkelin.", filename="cure.txt")
    outer.add_attachment("The rash is flimbrazole.", filename="rash.txt")
    outer.add_attachment(b"picture", maintype="image", subtype="png", filename="blorange.png")
    outer.add_attachment(inner, filename="earlier.eml")
    return outer.as_bytes()


def document_states(caller):
    return [each["state"] for each in reversed(caller.get("/documents")["items"])]


@pytest.mark.parametrize("route", ["/documents/{id}/erase", "/files/{file_id}/erase", "/speakers/erase"])
def test_an_email_goes_with_its_attachments_its_name_and_its_original(owner, route):
    body, *_ = upload(owner, "glimmer/mail.eml", email())
    upload(owner, "other/mail.eml", b"From: Ana <ana@example.org>\n\nThe lunch is at noon.")
    assert traces(*WORDS) == WORDS
    owner.post(route.format(**body), **({"speaker": "zelkova"} if "speakers" in route else {}))
    assert traces(*WORDS) == []
    assert document_states(owner) == ["erased"] * 4 + ["standing"]
    assert File.objects.exclude(original=None).get().path == "other/mail.eml"


def test_an_erased_part_takes_the_originals_of_every_version_and_leaves_the_other_parts(owner):
    upload(owner, "mail.eml", email())
    _, _, forwarded, _ = upload(owner, "mail.eml", email("The dose is aspirin."))
    owner.post(f"/documents/{forwarded['id']}/erase")
    assert traces("orlo", "snorkelin", "flimbrazol") == ["flimbrazol"]
    assert list(File.objects.values_list("name", "digest", "original")) == [("mail.eml", "", None)] * 2


@pytest.mark.parametrize("route", ["/documents/{id}/erase", "/files/{file_id}/erase"])
def test_an_old_version_is_erased_alone(owner, route):
    (old,) = upload(owner, "notes.md", "The lunch is at noon. The door code is quorlaxine.")
    (new,) = upload(owner, "notes.md", "The lunch is at noon.")
    owner.post(route.format(**old), only_this_version=True)
    assert traces("quorlaxin") == []
    assert document_states(owner) == ["erased", "standing"]
    assert owner.ask("When is the lunch?")["citations"][0]["source"] == "notes.md"
    assert bytes(File.objects.get(pk=new["file_id"]).original) == b"The lunch is at noon."
    upload(owner, "notes.md", "The lunch is at one.")
    assert document_states(owner) == ["erased", "replaced", "standing"]


def test_an_old_email_erased_alone_leaves_the_attachments_that_the_new_one_has(owner):
    old, *_ = upload(owner, "mail.eml", email())
    upload(owner, "mail.eml", email("The dose is aspirin."))
    owner.post(f"/documents/{old['id']}/erase", only_this_version=True)
    assert document_states(owner) == ["erased", *["standing"] * 4]
    assert traces("quorlaxin") == []


def test_a_file_is_erased_in_all_its_versions_and_only_once(owner):
    (old,) = upload(owner, "notes.md", "The code is quorlaxine.")
    upload(owner, "notes.md", "The code is flimbrazole.")
    stored(owner, "The lunch is at noon.")
    owner.post(f"/files/{old['file_id']}/erase", preview=True)
    assert traces("quorlaxin", "flimbrazol") == ["quorlaxin", "flimbrazol"]
    owner.post(f"/files/{old['file_id']}/erase")
    assert traces("quorlaxin", "flimbrazol", "notes.md") == []
    assert document_states(owner) == ["erased", "erased", "standing"]
    for verb in ("erase", "withdraw", "restore"):
        assert "erased" in refused(owner, f"/files/{old['file_id']}/{verb}", 409)


def test_a_whole_file_is_withdrawn_and_restored_in_one_revision_each(owner):
    old, *_ = upload(owner, "mail.eml", email())
    new, *_ = upload(owner, "mail.eml", email("The dose is aspirin."))
    before, path = (document_states(owner), owner.facts("alive")), f"/files/{new['file_id']}"
    assert "not withdrawn" in refused(owner, f"{path}/restore", 409)
    withdrawal = owner.post(f"{path}/withdraw")["revision"]
    assert (document_states(owner), owner.facts("alive")) == (["withdrawn"] * 5, [])
    assert "already" in refused(owner, f"{path}/withdraw", 409)
    undo(owner, withdrawal)
    assert (document_states(owner), owner.facts("alive")) == before
    owner.post(f"{path}/withdraw")
    owner.post(f"{path}/restore")
    assert (document_states(owner), owner.facts("alive")) == before
    owner.post(f"/files/{old['file_id']}/withdraw", only_this_version=True)
    assert document_states(owner) == ["withdrawn", *["standing"] * 4]
    owner.post(f"/files/{old['file_id']}/restore", only_this_version=True)
    assert document_states(owner) == before[0]


def test_an_email_of_a_mailbox_is_erased_with_its_attachments_and_no_other_email(owner):
    emails = email(), b"From: Orlo <mail@example.org>\n\nThe lift is in Leeds.\n"
    documents = upload(owner, "ward.mbox", b"".join(b"From - 2025\n" + each + b"\n" for each in emails))
    owner.post(f"/documents/{documents[0]['id']}/erase")
    assert traces("quorlaxin", "flimbrazol", "snorkelin", "Leeds") == ["Leeds"]
