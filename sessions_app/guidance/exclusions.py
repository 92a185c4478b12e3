"""Finding, in an instruction, what answers should leave out."""

import re
from dataclasses import dataclass

from language.extracting.wordlist import any_of, wordlist
from sessions_app.guidance.subjects import Subject, Vocabulary

LEAVING_OUT = wordlist(
    """leave_out leaving_out leave_off exclude excluding omit omitting skip skipping ignore ignoring hide hiding drop
    remove disregard filter_out forget_about no_mention_of nothing_about"""
)
BRINGING_UP = wordlist(
    """mention mentioning include including list listing show showing bring_up bringing_up talk_about talking_about
    cover discuss tell_me_about suggest suggesting recommend hear_about see"""
)
# In a lasting rule these usually state a condition: "never book without Anna's approval".
EXCEPTING = wordlist("without except except_for excluding apart_from other_than but_not")


@dataclass(frozen=True)
class Exclusion:
    subject: Subject
    lifted: bool = False


_NOT = r"(?:never|not|don['’]?t|stop|avoid|no\ need\ to|no\ longer)\ (?:(?:ever|want|need|to|you)\ ){0,3}"
_OUT = rf"""\b(?:{any_of(LEAVING_OUT)}\ (?P<a>.+)|(?:leave|leaving|keep|take|cut)\ (?P<b>.+?)\ (?:out|off)\b)"""
# The first that matches decides. True lifts an exclusion.
_WORDINGS = [
    (re.compile(pattern, re.IGNORECASE | re.VERBOSE), lifted)
    for pattern, lifted in (
        (rf"\b{_NOT}{_OUT}", True),
        (rf"\b{_NOT}{any_of(BRINGING_UP)}\ (?P<a>.+)", False),
        (_OUT, False),
        (r"^(?P<a>.+?)\ (?:is|are)\ (?:now\ )?(?:out\ of\ scope|off[-\ ]limits|off\ the\ \w+|excluded)\b", False),
        (r"^(?P<a>.+?)\ (?:should|must)(?:\ not|\ never|n['’]t)\ (?:appear|be\ (?:mention|includ|list)ed)\b", False),
        (r"^(?P<a>.+?)\ (?:should|must|can)\ be\ (?:left\ out|excluded|omitted|skipped|ignored)\b", False),
        (r"\b(?:bring|put|add)\ (?P<a>.+?)\ back\b|\bbring\ back\ (?P<b>.+)", True),
        (rf"\b(?:include|(?:can|may|fine\ to|ok\ to|okay\ to|free\ to)\ {any_of(BRINGING_UP)})\ (?P<a>.+)", True),
    )
]
_EXCEPTING = re.compile(rf",?\s*\b{any_of(EXCEPTING)} (?P<a>[^?.]+)", re.IGNORECASE)
_SCOPE = re.compile(r"[;:]|\b(?:from|in|when|whenever|for|unless|because|since|before|after|until|as|it|they)\b")


def exclusions_in(instruction: str, vocabulary: Vocabulary, *, passing: bool = False) -> list[Exclusion]:
    for pattern, lifted in [*_WORDINGS, *([(_EXCEPTING, False)] if passing else [])]:
        if found := pattern.search(instruction):
            phrase = _SCOPE.split(found["a"] or found["b"])[0]
            return [Exclusion(subject, lifted) for subject in vocabulary.subjects(phrase, narrowly=True)]
    return []
