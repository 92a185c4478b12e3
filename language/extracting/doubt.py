"""Words that cast doubt on a source: the cheap test before the judge is asked whether a statement discredits one."""

import re

from language.extracting.prefixes import topic_of

# Each is the start of a word or a phrase. One of these is enough.
DOUBT_STEMS = r"""
    forge[dr] forging fake faking falsif false fabricat fraud counterfeit hoax bogus sham\b phon[e]?y spurious
    doctored tamper manipulated photoshop deepfake rigged staged concoct plagiari back-?dat ante-?dat pre-?dated
    post-?dated retract recant rescind repudiat disavow disown discredit debunk disprov refuted invalid void
    unreliab untrustworth untru unsound unfounded baseless groundless worthless useless meaningless inadmissible
    perjur lied lie[s]?\b lying liar bribe coerc duress prank spoof impostor imposter impersonat scam fiction
    fictitious disregard miscalibrat uncalibrated malfunction disinformation misinformation debarred annul nullif
    unusable garbage nonsense rubbish inauthentic falsehood junk(?:ed)?\b fiddled
"""
DOUBT_PHRASES = (
    r"(?:made|make|making|makes) (?:\w+ ){0,3}up\b",
    r"(?:not|cannot|n't|never|no longer|none|nothing|nobody|no)\b.{0,35}\b"
    r"(?:true|genuine|authentic|credib|reliab|relied|rely|trust|valid|believ|real\b|accurate|usable"
    r"|happened|took place)",
    r"(?:none|nothing|not|n't)\b.{0,70}\b(?:trusted|relied|cited?)\b",
    r"(?:thr[eo]wn?|struck|strike|tossed) (?:\w+ ){0,3}(?:out|from the record)\b",
    r"(?:take[sn]?|took) (?:\w+ )?(?:back|no notice)\b|(?:gone|went) back on\b",
    r"(?:no|not|n't|longer)\b.{0,30}\b(?:reliance|vouch|stands? (?:behind|by)|worth the paper|faith in)",
    r"(?:cooked|dream(?:ed|t)|knocked) (?:\w+ ){0,2}up\b|(?:from|of) (?:\w+ )?(?:imagination|thin air)",
)

# These are everyday words, so they count only beside a word for a source.
WEAK_STEMS = r"""
    withdr invent(?!or) ignore wrong fault defect flaw broke corrupt contaminat alter rewr swap cooked joke satir parody
    scrap discard reject cancel recall pulled binned mistake erro incorrect inaccura mislead admit confess
    copied chatbot guess planted mocked hack compromis dismiss revoked quash overturn never
    manufactur actually supposedly garbled aside disconnect nothing without exist distort bias retired
    bin\b dummy unsafe destroy abandon photocop lifted pasted unchecked
"""
WEAK_PHRASES = (
    r"(?:none of|not one|not a single|no part|any of|anything (?:in|on|from))\b",
    r"(?:no|any) weight\b|(?:some(?:one|body) else|another \w+)'s|(?:wrote|typed|signed|filled).{0,40}(?:him|her)self",
    r"(?:not|n't|stop|nobody|no one)\b.{0,15}\b(?:us(?:e|ed|ing)|quot(?:e|ing)|base|follow|work from|depend on)\b",
)
SOURCE_STEMS = r"""
    report record document letter memo note statement testimon account\b stud(?:y|ies) survey poll audit certificate
    log data result finding reading figure number test analys assess apprais paper article stor(?:y|ies) post\b
    message e-?mail file sheet spreadsheet minutes transcript interview receipt invoice review release claim
    evidence witness source photo video footage diary ledger entr(?:y|ies) measurement sample affidavit notice
    estimate forecast wrote written said told version manuscript preprint journal exhibit translation inventory piece
    writing leak trace scan chart map plan\b contract deed valuation opinion tip rumo announcement list\b
    inspection reference form\b deck\b drawing count\b stocktake paperwork write-up advice projection [a-z]{1,4}-\d\d
"""


def _any_of(*starts: str) -> re.Pattern[str]:
    return re.compile(rf"(?:\b|(?=n't))(?:{'|'.join(starts)})", re.IGNORECASE)


_DOUBT = _any_of(*DOUBT_STEMS.split(), *DOUBT_PHRASES)
_WEAK = _any_of(*WEAK_STEMS.split(), *WEAK_PHRASES)
_SOURCE = _any_of(*SOURCE_STEMS.split())
_POINTS_BACK = re.compile(
    r"\b(?:th(?:at|is|ose|ese)|the (?:whole|entire)) (?:whole |entire )?(\w+)"
    r"|^it\b(?!.*\bthat\b)|\b(?:in|of|on) (?:it|them)\b|\bof its\b",
    re.IGNORECASE,
)
_SLIP = re.compile(r"\b(?:wrong\w*|mistake\w*|erro\w+|incorrect\w*|inaccura\w+)", re.IGNORECASE)
_THROUGHOUT = re.compile(r"\b(?:whole|entire|complete|total|all\b|every|throughout|riddled|full of)", re.IGNORECASE)
_WARNING = re.compile(r"\b(?:do not|don['’]t|stop) (?:rely|trust|cit|us|quot)(?:e|ing)? (?!me\b|us\b)", re.IGNORECASE)
_REASON = re.compile(r"[,;] |\b(?:because|since) ")


def warns_against_a_source(order: str) -> bool:
    """Whether an order also makes a claim: "Do not rely on the survey", "Bin the survey, it was made up"."""
    if warning := _WARNING.search(order):
        return bool(_SOURCE.search(order, warning.end()))
    reason = _REASON.search(order)
    return reason is not None and bool(_SOURCE.search(order)) and bool(_DOUBT.search(order, reason.end()))


def points_back(text: str) -> bool:
    """Whether it leaves to earlier sentences which document it means, as "Nobody should quote that report" does."""
    sentence = text.removeprefix(topic_of(text))
    for found in _POINTS_BACK.finditer(sentence):
        if not _SOURCE.search(sentence[: found.start()]) and (not found[1] or _SOURCE.match(found[1])):
            return True
    return False


def may_mean_one_detail(text: str) -> bool:
    """ "My email was wrong" is as often said of one figure in it."""
    return bool(_SLIP.search(text)) and not _THROUGHOUT.search(text) and not casts_doubt(_SLIP.sub("", text))


def casts_doubt(text: str) -> bool:
    text = text.replace("’", "'")
    return bool(_DOUBT.search(text) or (_WEAK.search(text) and _SOURCE.search(text)))
