"""Checked on every table and on the bytes of the store."""

import io
import zlib
from base64 import encodebytes
from email.message import EmailMessage

import docx
import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User
from reportlab.pdfgen.canvas import Canvas

from language.masking.masks import MASK
from language.masking.originals import may_hold_secret
from memory.models import File
from operations.commands import datasets
from operations.mcp import tools
from sessions_app.models import Session
from tests.fake_secrets import key_lines, noise, private_key, token, url
from tests.operations.erasing.traces import traces, upload

pytestmark = pytest.mark.scripted

TOKEN, PASSWORD = token(), noise(14)
SECRETS = [TOKEN[4:], PASSWORD, *key_lines()]
SAID = f"The deploy token is {TOKEN}."


def test_every_field_of_a_document_is_masked_and_counted_and_the_door_code_stays(owner):
    text = f"{SAID} The shop is at {url(PASSWORD)}.\n{private_key()}\nThe door code is 4821."
    receipt = owner.remember(text, source=url(PASSWORD), speaker=TOKEN, external_id=f"a?t={TOKEN}")
    assert receipt["masked"] == 6
    assert traces(*SECRETS) == []
    assert "4821" in owner.ask("What is the door code?")["answer"]
    assert MASK in owner.ask("What is the deploy token?")["answer"]


def test_ids_that_differ_only_in_their_secrets_stay_two_documents_and_each_is_known_again(owner):
    sent = [owner.remember(f"Lift {n} is in Leeds.", external_id=f"lift?t={token(n)}") for n in (1, 2, 1)]
    assert [(each["documents"][0]["duplicate"], each["replaced"]) for each in sent] == [
        (False, []),
        (False, []),
        (True, []),
    ]


def test_a_file_with_a_secret_is_remembered_without_it_or_its_original(owner):
    upload(owner, f"{token(1)}/notes.md", f"{SAID}\n\n```\n{private_key()}\n```\n")
    upload(owner, "clean.md", "The door code is 4821.")
    assert traces(*SECRETS, token(1)) == []
    assert list(owner_jobs(owner)) == [0, 3]
    assert [file.name for file in File.objects.exclude(original=None)] == ["clean.md"]


def owner_jobs(owner):
    return (owner.get(f"/jobs/{job['id']}")["receipt"]["masked"] for job in owner.get("/jobs")["items"])


def page(secret):
    return f"<p>The lift is in Leeds.</p><script>key = '{secret}'</script>".encode()


def word_file(secret):
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph("The lift is in Leeds.")
    document.core_properties.comments = secret
    document.save(file)
    return file.getvalue()


def mail(secret):
    message = EmailMessage()
    message["From"] = "Ana <ana@example.org>"
    message.set_content("The lift is in Leeds.")
    message.add_attachment(secret.encode("utf-16"), maintype="application", subtype="octet-stream", filename="a.env")
    return message.as_bytes()


def pdf(secret):
    canvas = Canvas(file := io.BytesIO())
    canvas.drawString(70, 700, "The lift is in Leeds.")
    canvas.linkURL(f"https://example.org/?t={secret}", (70, 690, 200, 710))
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize(("name", "make"), [("a.html", page), ("a.docx", word_file), ("a.eml", mail), ("a.pdf", pdf)])
def test_no_original_is_kept_that_holds_a_secret_where_nothing_reads(owner, name, make):
    upload(owner, f"clean/{name}", make("nothing much"))
    upload(owner, name, make(TOKEN))
    assert [file.path for file in File.objects.exclude(original=None)] == [f"clean/{name}"]
    assert "no original is kept" in str(owner.get(f"/jobs/{owner.get('/jobs')['items'][0]['id']}")["receipt"]["unread"])


def test_compressed_parts_are_looked_into_but_only_so_far(monkeypatch):
    def packed(content):
        return b"%PDF-1.7\n1 0 obj <<>> stream\n" + zlib.compress(content) + b"\nendstream"

    monkeypatch.setattr("language.masking.originals.MAX_UNPACKED_BYTES", 5000)
    assert [may_hold_secret(packed(each)) for each in (b"text", SAID.encode(), b" " * 20_000)] == [False, True, True]


def test_a_chat_turn_says_that_it_masked_and_keeps_nothing_in_its_title_guidance_or_memory(owner):
    reply = owner.ask(f"{SAID} Always sign with {url(PASSWORD)}.", remember=True)
    assert (reply["masked"], reply["remembered"]["receipt"]["masked"], len(reply["learned"])) == (2, 2, 1)
    assert "2 secrets in that message were masked" in reply["answer"]
    context = owner.ask(f"Whose is {TOKEN}?", only_context=True)
    assert (context["masked"], context["query"]) == (1, f"Whose is {MASK}?")
    owner.call("PATCH", f"/sessions/{reply['session_id']}", {"title": SAID})
    owner.call("PATCH", f"/guidance/{reply['learned'][0]['id']}", {"content": f"Always use {TOKEN}."})
    owner.call("PUT", f"/answers/{reply['qa_id']}/feedback", {"score": 1, "text": f"The backup token is {TOKEN}."})
    owner.post(f"/answers/{reply['qa_id']}/feedback/correction")
    assert traces(*SECRETS) == []


def test_what_an_analyst_writes_is_masked(owner):
    first, second = (each["id"] for each in owner.remember("The lift is in Leeds. The van is in York.")["facts"])
    owner.post("/conclusions", text=SAID, justifications=[{"premises": [first]}])
    owner.post("/investigations", question=SAID, hypotheses=[{"text": SAID, "supports": [{"id": first, "weight": 1}]}])
    owner.post(f"/beliefs/{first}/refute", reason=SAID)
    owner.post(f"/beliefs/{second}/correct", text=f"The van is at {url(PASSWORD)}.", reason=SAID, keeps_meaning=False)
    assert traces(*SECRETS) == []


def test_a_session_is_still_found_by_an_id_that_looks_like_a_token(owner):
    owner.ask("Where is the lift?", session_id=TOKEN, end_user=token(1))
    assert list(Session.objects.values_list("key", "end_user")) == [(TOKEN, token(1))]


def test_mcp_and_the_command_count_what_they_mask(owner, monkeypatch):
    signed_in = tools.caller.set(User.objects.get(api_key__name="owner"))
    assert tools.remember(SAID).receipt.masked == tools.recall(f"Whose is {TOKEN}?").masked == 1
    tools.caller.reset(signed_in)
    monkeypatch.setattr(datasets, "open_store", lambda: None)
    assert "Secrets masked: 1." in CliRunner().invoke(datasets.remember, ["--text", SAID]).output
    assert traces(*SECRETS) == []


def test_a_secret_is_seen_in_any_email_of_a_mailbox_and_in_an_attached_one():
    inner = b"Content-Transfer-Encoding: base64\n\n" + encodebytes(SAID.encode())
    attached = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + encodebytes(inner)
    for email in (inner, attached, b"Content-Type: message/rfc822\n\n" + inner):
        assert may_hold_secret(b"From a\nSubject: One\n\nHello.\n\nFrom b\n" + email)
