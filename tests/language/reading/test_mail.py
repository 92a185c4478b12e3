from base64 import encodebytes
from datetime import UTC, datetime
from email.header import Header
from email.message import EmailMessage

import pytest

from language.blocks import Kind
from language.reading.files import read_file
from tests.language.reading.blocks import cells, said

SENT = datetime(2025, 3, 4, 9, 0, tzinfo=UTC)
EARLIER = datetime(2025, 3, 3, 16, 5, tzinfo=UTC)
HEAD = b"From: Al Reed <al@example.org>\nDate: Tue, 4 Mar 2025 09:00:00 +0000\n"
INVITATION = """BEGIN:VCALENDAR
METHOD:REQUEST
BEGIN:VEVENT
SUMMARY:Fire drill
DTSTART;TZID=Europe/London:20250610T093000
RRULE:FREQ=WEEKLY;COUNT=3
LOCATION:Yard\\, east gate
ORGANIZER;CN=Al Reed:mailto:al@example.org
DESCRIPTION:Bring the regis
 ter.
END:VEVENT
END:VCALENDAR
"""
HEADING = "From: Zoë Okafor\nSubject: Budget\n\n"


def email(body, subtype="plain"):
    message = EmailMessage()
    message["From"] = '"Okafor, Zoë" <zoe@example.org>'
    message["Subject"] = "Budget"
    message["Date"] = "Tue, 4 Mar 2025 10:00:00 +0100"
    message.set_content(body, subtype=subtype)
    return message


def opened(message):
    return read_file("a.eml", message.as_bytes())


def test_an_email_is_one_part_with_its_sender_and_date():
    message = email("The budget is €2M.")
    message.add_alternative("<p>The budget is <b>€2M</b>.</p>", subtype="html")
    contents = opened(message)
    assert [(part.text, part.speaker, part.observed_at) for part in contents.parts] == [
        (HEADING + "The budget is €2M.", "Zoë Okafor", SENT)
    ]
    assert contents.unread == []


def test_attachments_are_read_or_listed():
    message = email("See these.")
    message.add_attachment("Name,Cost\nAtlas,3\n", subtype="csv", filename="costs.csv")
    message.add_attachment(b"\x89PNG", maintype="image", subtype="png", filename="plan.png")
    message.add_attachment(email("An older note."))
    contents = opened(message)
    assert [(part.key, part.observed_at) for part in contents.parts] == [
        ("", SENT),
        ("costs.csv", SENT),
        ("message.eml", SENT),
    ]
    assert contents.parts[1].text.endswith("| Atlas | 3 |")
    assert contents.unread[0].startswith('The attachment "plan.png" was not read.')


def test_an_email_that_declares_no_encoding_is_read_as_utf8():
    contents = read_file("a.eml", "From: Al Reed\nSubject: Fee\n\nThe fee is £90.".encode())
    assert (contents.parts[0].text.splitlines()[-1], contents.unread) == ("The fee is £90.", [])


def of_parts(*parts, kind=b"mixed"):
    body = b"".join(b"--b\n" + part + b"\n" for part in parts)
    return read_file("a.eml", HEAD + b"Content-Type: multipart/" + kind + b"; boundary=b\n\n" + body + b"--b--\n")


def words(contents):
    return [text for text, *_ in said(contents)]


def test_every_inline_part_is_in_the_body():
    contents = of_parts(b"\nThe gate is blue.", b"Content-Type: text/html\n\n<p>The shed is red.", b"\nThe van is old.")
    assert (len(contents.parts), words(contents)) == (1, ["The gate is blue.", "The shed is red.", "The van is old."])


def test_an_alternative_is_read_if_it_says_more():
    page = b"Content-Type: text/html\n\n<p>The pool opens at nine and closes at five."
    assert "The pool opens at nine and closes at five." in words(of_parts(b"\nSee online.", page, kind=b"alternative"))
    table = b"Content-Type: text/html\n\n<table><tr><th>Item<th>Fee<tr><td>Key<td>5</table>"
    contents = of_parts(b"\nItem\nFee\nKey\n5", table, kind=b"alternative")
    assert (cells(contents), words(contents)) == ([("Key", "Fee", "5")], ["Key", "5"])


def test_an_invitation_is_read_once():
    event = b"\n\n" + INVITATION.encode()
    contents = of_parts(b"Content-Type: text/calendar" + event, b"Content-Type: application/ics; name=a.ics" + event)
    assert words(contents) == [
        "10 June 2025 09:30 BST",
        "weekly, count 3",
        "Yard, east gate",
        "Al Reed",
        "Bring the register.",
    ]


def test_a_cancelled_event_says_so():
    contents = read_file("a.ics", INVITATION.replace("REQUEST", "CANCEL").encode())
    assert ("Fire drill", "Status", "cancelled") in cells(contents)


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("windows-874", "cp874", "งบประมาณสองล้านบาท"),
        ("iso-8859-8-i", "iso8859_8", "התקציב הוא שני מיליון"),
        ("unknown-8bit", "cp1252", "The café’s fee is £90."),
        ("us-ascii", "utf-8", "The café’s fee is £90."),
        ("iso-8859-1", "cp1252", "It’s €9"),
        ("gb2312", "gbk", "朱镕基的预算"),
        ("windows-1250", "cp1250", "Ł"),
    ],
)
def test_a_body_and_an_attachment_are_read_in_their_charset(charset, codec, text):
    part = f"Content-Type: text/plain; charset={charset}\n\n{text}".encode(codec)
    assert words(of_parts(part, b"Content-Disposition: attachment; filename=a.txt\n" + part)) == [text, text]


def test_headers_are_read_in_any_charset_or_none():
    subject = Header("งบประมาณ".encode("cp874"), "cp874").encode().replace("cp874", "windows-874")
    head = f"From: Peña, Zoë <zoe@example.org>\nTo: a@example.org, Bo <b@example.org>\nSubject: {subject}\n"
    [part] = read_file("a.eml", head.encode()).parts
    assert part.text == "From: Zoë Peña\nTo: a@example.org, Bo\nSubject: งบประมาณ"
    assert part.blocks[-1].kind == Kind.PARAGRAPH


@pytest.mark.parametrize("head", [b"Content-Transfer-Encoding: base64\n\n", b"\n"])
def test_an_attached_email_keeps_its_own_sender_and_has_no_date_but_its_own(head):
    inner = "From: Bo Lund <bo@example.org>\n\nThe fee is £5.".encode()
    contents = of_parts(b"Content-Type: message/rfc822\n" + head + (encodebytes(inner) if head.strip() else inner))
    assert said(contents) == [("The fee is £5.", "Bo Lund", None, True)]
    assert contents.parts[0].observed_at is None


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("html", "<div>No.</div><div>On Mon, 3 Mar 2025 at 16:05, Bo Lund &lt;bo@example.org&gt; wrote:<br></div>"
         "<blockquote><div>The fee is 5.</div></blockquote>"),
        ("html", "<p>No.</p><hr><div><b>From:</b> Bo Lund &lt;bo@example.org&gt;<br><b>Sent:</b> 03 March 2025 16:05"
         "<br><b>To:</b> Al Reed<br><b>Subject:</b> Fee</div><p>The fee is 5.</p>"),
        ("plain; format=flowed", "No.\n\nOn 3 Mar 2025, at 16:05, Bo Lund <b@example.org> wrote:\n> The \n> fee is 5."),
    ],
)  # fmt: skip
def test_what_a_reply_quotes_keeps_its_speaker_and_date(kind, body):
    contents = of_parts(f"Content-Type: text/{kind}\n\n{body}".encode())
    assert said(contents) == [("No.", "", None, False), ("The fee is 5.", "Bo Lund", EARLIER, True)]


def mailbox(*emails):
    return b"".join(b"From al@example.org Tue Mar  4 09:00:00 2025\n" + each + b"\n\n" for each in emails)


def test_a_mailbox_gives_its_emails_oldest_first_and_names_those_that_it_cannot():
    data = mailbox(
        HEAD + b"\n>From the gate it is 40 m.\n\nFrom the shed, turn left.\nNote: it is steep.\n\nAl",
        HEAD + b"Subject: Wages\nContent-Type: multipart/encrypted\n\nx",
        HEAD + b"X-Gmail-Labels: Spam,Unread\n\nYou have won.",
        HEAD.replace(b"Tue, 4", b"Mon, 3") + b"\nThe gate is blue.",
    )
    contents = read_file("Inbox.mbox/mbox", data)
    assert words(contents) == [
        "The gate is blue.",
        "From the gate it is 40 m.",
        "From the shed, turn left.",
        "Note: it is steep.",
    ]
    assert contents.unread == [
        'Email 2, "Wages" was not read. The email is encrypted. Save a decrypted copy.',
        "Spam, drafts and deleted emails were left out: 1.",
    ]


def test_an_email_keeps_its_key_as_the_mailbox_grows_and_has_its_own_limit_on_attachments():
    emails = [email(f"Note {number}.") for number in range(60)]
    emails[0].add_attachment("The gate is blue.", filename="gate.txt")
    few, many = (read_file("a.mbox", mailbox(*map(bytes, each))) for each in (emails[:1], emails[::-1]))
    assert {part.key for part in few.parts} < {part.key for part in many.parts}
    assert (len(many.parts), many.unread) == (61, [])


def test_spaces_that_were_added_to_the_ends_of_lines_change_nothing():
    padded = of_parts(b"Content-Transfer-Encoding: quoted-printable \n\nIt is =C2=A385 at Ash= \ngrove. ")
    assert words(padded) == ["It is £85 at Ashgrove."]
    assert "Yard, east gate" in words(read_file("a.ics", INVITATION.replace("\n", " \n").encode()))
