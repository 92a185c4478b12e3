import json
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.masking import masks
from language.masking.masks import MASK, mask, masked
from language.masking.rules import token_patterns
from tests.fake_secrets import HEX, TOKENS, key_lines, noise, private_key, token, url

PLACES = [
    "{}",
    "Use {}.",
    "({}), then",
    "KEY={}\n",
    '"a\\n{}"',
    "**{}**",
    "| {} |",
    "密钥是{}。",
    "?t={}&x=1",
    "a%20{}",
]


@pytest.mark.parametrize("vendor", TOKENS)
def test_a_token_is_masked_wherever_prose_puts_it(vendor):
    for place in PLACES:
        assert masked(place.format(TOKENS[vendor])) == place.format(MASK)
    assert mask(f"{TOKENS[vendor]} {TOKENS[vendor]}").secrets == (TOKENS[vendor],) * 2


def test_the_catalogue_is_still_written_in_a_way_that_gives_its_formats():
    assert len(list(token_patterns())) > 220


@pytest.mark.parametrize(
    "key",
    [
        private_key(),
        private_key("OPENSSH ").replace("\n", "\r\n"),
        private_key("").replace("\n", " "),
        private_key("EC ").replace("\n", "\n> "),
        json.dumps(private_key(""))[1:-1],
        private_key(headers=["Proc-Type: 4,ENCRYPTED", f"DEK-Info: AES-128-CBC,{noise(32, HEX).upper()}", ""]),
        private_key("PGP ", ["Comment: Ana's laptop", ""]).replace("KEY-", "KEY BLOCK-"),
        private_key().rpartition("\n")[0],
        private_key().partition("\n")[2],
    ],
    ids=["plain", "CRLF", "one line", "quoted", "JSON", "encrypted", "PGP", "no end", "no beginning"],
)
def test_a_private_key_is_masked_whole_and_the_text_around_it_stays(key):
    found = mask(f"Here it is:\n{key}\nThe door code is 4821.")
    assert (found.text, len(found.secrets)) == (f"Here it is:\n{MASK}\nThe door code is 4821.", 1)


@pytest.mark.parametrize("password", ["hunter2hunter2", "p@ss:w0rd!x", "ab/cd+EF12==", "12345678", "geheimnis-ß#1"])
@pytest.mark.parametrize("start", ["postgres://ana", "rediss://", "jdbc:mysql://root", "https://ana.b"])
def test_only_the_password_of_a_url_is_masked(start, password):
    assert masked(f"See {url(password, start)}, or ana@example.org.") == f"See {url(MASK, start)}, or ana@example.org."


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("aws_secret_access_key = {}", noise(20) + "/" + noise(19)),
        ('curl -H "Authorization: Bearer {}" example.org', noise(30)),
        ("AccountName=shop;AccountKey={};", noise(86) + "=="),
        ("jdbc:postgresql://db/shop?user=ana&password={}&ssl=true", "hunter2hunter2"),
    ],
    ids=["AWS", "HTTP", "Azure", "JDBC"],
)
def test_a_secret_with_no_form_is_masked_in_the_field_that_its_protocol_keeps_for_it(place, secret):
    assert masked(place.format(secret)) == place.format(MASK)


def test_aws_s_secret_key_goes_with_its_id_but_a_commit_beside_one_stays():
    assert masked(f"Id {TOKENS['AWS']}, and the secret is {noise(40)}.") == f"Id {MASK}, and the secret is {MASK}."
    assert masked(f"{TOKENS['AWS']} left in {noise(40, HEX)}.") == f"{MASK} left in {noise(40, HEX)}."


@pytest.mark.parametrize(
    "text",
    [
        "The door code is 4821#, and the alarm's PIN: 99173.",
        f"The Wi-Fi password is Tr0ub4dor&3-horse. Guest password: {noise(24)}",
        f"Hunter: {noise(40, HEX)} is the commit, and its SHA-256 is {noise(64, HEX)}.",
        f"The polymer batch key: {uuid.UUID(noise(32, HEX))}",
        "Order BSA-2024-000123-WAREHOUSE-NORTH-7, or 112-4839201-5573019, or 1Z999AA10123456784.",
        "https://example.org/al-jazeera-reports-on-the-new-harbour-in-malmo",
        "https://example.org:8443/@ana and http://localhost:3000,ana@example.org and ssh://git@example.org:a/b@v1",
        f"Write {url('${PASSWORD}')}, and send Authorization: Bearer YOUR_API_KEY_GOES_HERE.",
        "A key starts with {} and ends with {}.".format(*private_key().splitlines()[::7]),
        private_key().replace("RSA PRIVATE", "PUBLIC"),
        f"The primer ACCA{noise(16, 'ACGT')} binds to ATAT{noise(120, 'ACGT')}",
    ],
    ids=range(11),
)
def test_what_people_write_down_and_what_only_names_a_thing_stays(text):
    assert masked(text) == text


PIECES = [*TOKENS.values(), private_key(), *key_lines(2), MASK, "://", "a", ":", "@", "/", " ", "\n", "é", "-", "="]
TEXTS = st.lists(st.sampled_from([*PIECES, url("x"), url("")]), max_size=12).map("".join)


@given(TEXTS)
def test_masking_twice_changes_nothing_and_no_text_grows(text):
    once = masked(text)
    assert mask(once).secrets == ()
    assert len(once) <= len(text)


@given(TEXTS, TEXTS)
def test_a_span_is_found_again_after_masking(before, after):
    found = mask(f"{before} (the door) {after}")
    start, end = found.span(len(before) + 2, len(before) + 10)
    assert found.text[start:end] == "the door"
    assert found.span(0, len(before) + len(after) + 12) == (0, len(found.text))


def test_a_span_that_held_part_of_a_secret_holds_its_mask():
    assert mask(f"Use {token()} now").span(10, 20) == (4, 4 + len(MASK))


@pytest.mark.parametrize(
    "piece",
    ["a", "://a:", "eyJ" + "a" * 20 + ".", private_key()[:31], token(), TOKENS["AWS"], "sk-"],
    ids=range(7),
)
def test_a_megabyte_in_one_line_takes_a_few_passes(piece, monkeypatch):
    passes, find = [], masks.secrets_in
    monkeypatch.setattr(masks, "secrets_in", lambda text: passes.append(1) or find(text))
    assert token("last") not in masked(piece * (1_000_000 // len(piece)) + " " + token("last"))
    assert len(passes) <= 3
