"""Statements that take something back without saying what holds instead."""

import re

_TAKES_BACK = re.compile(
    r"""\b(?:no\ longer|contained\ (?:an?\ )?(?:errors?|mistakes?|typos?)
    |any\ ?more|(?:has|have|had)\ (?:stopped|quit|given\ up|dropped|discontinued|ceased)
    |(?:is|was|are|were|been)\ (?:now\ |simply\ |just\ )?(?:outdated|out\ of\ date|obsolete|wrong|incorrect|mistaken
    |inaccurate|superseded|withdrawn|retracted|in\ error|an?\ (?:\w+\ )?(?:mistake|error|typo|misprint|slip)))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_GOES_ON = re.compile(r"[:;]\s|,\s(?:but|and|it|the)\b|\binstead\b", re.IGNORECASE)


def is_retraction(text: str) -> bool:
    found = _TAKES_BACK.search(text)
    return found is not None and not _GOES_ON.search(text, found.end())
