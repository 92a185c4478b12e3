"""Things that look like secrets and open nothing. They are put together here, so that no file holds one."""

import random
import string
import textwrap

ALPHANUMERIC = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


def noise(length, alphabet=ALPHANUMERIC, seed=""):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def token(seed=""):
    return "gh" + "p_" + noise(36, seed=seed)


def key_lines(count=6):
    return textwrap.wrap(noise(64 * count - 22, ALPHANUMERIC + "+/") + "==", 64)


def private_key(kind="RSA ", headers=()):
    begin, end = (f"-----{edge} {kind}PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
    return "\n".join([begin, *headers, *key_lines(), end])


def url(password, start="postgres://ana", host="db.example.org:5432/shop"):
    return f"{start}:{password}@{host}"


TOKENS = {
    "GitHub": token(),
    "GitHub, fine-grained": "github" + "_pat_" + noise(22) + "_" + noise(59),
    "GitLab": "gl" + "pat-" + noise(20),
    "OpenAI": "sk-" + "proj-" + noise(74) + "T3Blb" + "kFJ" + noise(74, seed=1),
    "OpenAI, old": "sk-" + noise(20) + "T3Blb" + "kFJ" + noise(20, seed=1),
    "Anthropic": "sk-" + "ant-api03-" + noise(93) + "AA",
    "DeepSeek": "sk-" + noise(32, HEX),
    "Groq": "gs" + "k_" + noise(52),
    "Hugging Face": "hf" + "_" + noise(34),
    "AWS": "AK" + "IA" + noise(16, string.ascii_uppercase + "234567"),
    "Google": "AI" + "za" + noise(35),
    "Slack": "xo" + "xb-" + noise(12, string.digits) + "-" + noise(13, string.digits) + "-" + noise(24),
    "Stripe": "sk" + "_live_" + noise(24),
    "SendGrid": "SG" + "." + noise(22) + "." + noise(43),
    "npm": "np" + "m_" + noise(36),
    "PyPI": "pypi-" + "AgEIcHlwaS5vcmc" + noise(150),
    "Telegram": noise(10, "123456789") + ":A" + "A" + noise(33),
    "JWT": "ey" + "J" + noise(33) + ".ey" + "J" + noise(60) + "." + noise(43),
    "Revisor": "rv" + "_" + noise(48, HEX),
}
