"""What a secret looks like. Each rule is an RE2 pattern whose first group is the secret.

Vendors' token formats come from Kingfisher's catalogue. Its scanner is made for source code: it misses a token that
ends a sentence, and goes by entropy and by nearby keywords too. So only its patterns for formats are taken.
"""

import re
from collections.abc import Iterator

import re2

OPTIONS = re2.Options()
OPTIONS.encoding = re2.Options.Encoding.LATIN1
OPTIONS.log_errors = False

# A token may also follow an escape, as it does in JSON and in URLs.
_BEFORE = r"(?:\A|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2})"
_AFTER = r"(?:[^A-Za-z0-9]|\z)"

# How the catalogue writes the edges of a token. A pattern with anything else outside its group wants a keyword.
_EDGED = re.compile(
    r"(?P<flags>\(\?i\))?"
    r"(?P<before>\\b|\(\?:\^\|\[[^\]]+\]\)|\(\?:\(\?:\\A\|.+?\\xFF\]\)\))?"
    r"(?P<token>.+?)"
    r"(?P<after>\\b|\(\?:(?:\$\||\\\\\?)?\[[^\]]+\](?:\|(?:\[[^\]]+\]|\\\\\[nr\]|\$|\\[bz]))*\)|\(\?:\(\?:\\\\\?.+\\z\)\))?"
)
_LEFT_OUT = {
    # Rules below take the secret alone, and leave the text around it.
    "betterleaks.azure-servicebus-connection-string",
    "betterleaks.gcp-application-default-credentials",
    "betterleaks.gcp-service-account",
    "betterleaks.mongodb-connection-string",
    "betterleaks.private-key",
    "betterleaks.square-access-token",
    # These are meant to be public, or only name a key.
    "betterleaks.flutterwave-public-key",
    "betterleaks.posthog-project-api-key",
    "betterleaks.twilio-api-key",
}
_MORE_TOKENS = (
    r"rv_[0-9a-f]{48}",  # Revisor's own keys.
    # The catalogue has these at one length or in one alphabet, and their vendors issue others.
    r"sk-(?:proj|svcacct|admin|ant-[a-z]+\d\d)-[\w-]{20,}",
    r"hf_[A-Za-z0-9]{34}",
    r"AKIA[A-Z0-9]{16}",
    r"ghs_\d+_eyJ[\w-]+\.[\w-]+\.[\w-]+",
    r"tskey-[a-z]+-[A-Za-z0-9]{10,}-[A-Za-z0-9]{20,}",
    r"EAAA[\w-]{60}|sq0(?:atp|csp)-[\w-]{22,43}",  # Square's. Any shorter, and pictures in base64 have them.
    # It lacks Google's OAuth secrets, Stripe's webhook secrets, Telegram's bots, and a PEM key in base64.
    r"GOCSPX-[\w-]{28}|ya29\.[\w.-]{30,}[\w-]|1//0[\w-]{40,}",
    r"whsec_[A-Za-z0-9+/]{32,}={0,2}",
    r"(?:bot)?\d{8,10}:AA[\w-]{33}",
    r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFURS|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVEU)[A-Za-z0-9+/]{40,}={0,2}",
)
# Places that a protocol or a file format keeps for a secret.
_FIELDS = (
    r"""(?i:authorization)["']?[ \t]*[:=][ \t]*["']?(?i:bearer|basic|token) +([\w.~+/-]{15,}[\w=]=?)""",
    r"""(?i:(?:aws_?secret|secret_?access)_?(?:access_?)?key|aws_?session_?token)\W{1,8}?([A-Za-z0-9+/]{40,}=*)""",
    r"(?:AccountKey|SharedAccessKey|;Secret)=([A-Za-z0-9+/]{36,}={0,2})",
    r"webhook\.office\.com/webhookb2/[\w@-]+/IncomingWebhook/(\w{32})",
    r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{60,})",
)

# AWS's secret key has no form, but comes soon after its id.
AFTER_AWS_ID = (r"(?s)(?:AKIA|ASIA)[A-Z0-9]{16}.{0,80}?[^A-Za-z0-9+/]([A-Za-z0-9+/]{40})(?:[^A-Za-z0-9+/]|\z)",)

_USER = r"""[^\s:/?#@\[\]"<>]"""
# A password should have its `@` and `/` escaped, and often has not. Digits and then a delimiter are a port.
PASSWORDS = (
    rf"""://{_USER}*(?:@{_USER}+)?:((?:\d*[^\s\d/?#,;)|'"@][^\s/"@]*|\d+)(?:@[^\s/?#,;|'"@]*)*)@[\w\[$<{{/]""",
    rf"""://{_USER}*:(\d*[A-Za-z+][\w+=-]*/[\w+=/-]*)@[\w\[]""",
    r"""://\S*?[?&;](?i:password)=([^\s&;"'<>]*[^\s&;"'<>.,)])""",
)

_BEGIN, _END = (
    rf"[-?]{{2,5}} ?{edge} [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)? ?[-?]{{2,5}}" for edge in ("BEGIN", "END")
)
# Between a key's lines, once it has been quoted in a reply, or put in a string, a comment or a table.
_GAP = r"""(?:[\s>"'`,+|#*?]|\\+[nr]?|<br ?/?>|&#1[03];)"""
_HEADER = r"(?:Proc-Type: \S+|DEK-Info: [\w,-]+|(?:Version|Comment): [^\n]{0,100}?)"
_BASE64 = r"[A-Za-z0-9+/=]"
_OPENING = rf"{_BEGIN}(?:{_GAP}*{_HEADER})*{_GAP}*{_BASE64}{{16}}"
PRIVATE_KEYS = (
    rf"({_OPENING}(?:{_GAP}|{_BASE64}|\.\.\.)*{_END})",
    # One that is cut short, at either end.
    rf"({_OPENING}{_BASE64}*(?:{_GAP}+{_BASE64}{{20,}})*(?:{_GAP}+{_BASE64}*=)?)",
    rf"((?:{_BASE64}{{60,}}{_GAP}+)+(?:{_BASE64}+{_GAP}*){{0,2}}{_END})",
    rf"Private-Lines: \d+((?:{_GAP}+{_BASE64}{{20,}})+(?:{_GAP}+{_BASE64}*=)?)",  # PuTTY's.
)


def token_patterns() -> Iterator[str]:
    yield from _catalogued()
    yield from (f"{_BEFORE}({token}){_AFTER}" for token in _MORE_TOKENS)
    yield from _FIELDS


def _catalogued() -> Iterator[str]:
    from kingfisher_sdk import Rules

    rules = Rules()
    for rule in (rules.detail(each["id"]) for each in rules.metadata() if each["visible"]):
        parts = _EDGED.fullmatch(rule["detection_regex"])
        if parts and not rule["path"] and rule["id"] not in _LEFT_OUT and _is_all_secret(parts["token"]):
            token = f"{parts['flags'] or ''}{parts['token']}"
            yield f"{_BEFORE}({token}){_AFTER if parts['after'] else ''}"


def _is_all_secret(token: str) -> bool:
    """It has no group, or is one."""
    try:
        is_group = token.startswith("(") and not token.startswith("(?") and token.endswith(")")
        inside = re2.compile((token[1:-1] if is_group else token).encode(), OPTIONS)
        return bool(is_group or not inside.groups)
    except re2.error:
        return False
